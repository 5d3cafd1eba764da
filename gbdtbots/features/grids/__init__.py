"""Everything that follows from a game's `Grid`. No module here knows which game it serves."""
