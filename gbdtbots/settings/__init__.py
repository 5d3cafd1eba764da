"""Species files, what they may say, and the sizes that follow from a game's pace."""
