"""From a game's description to columns and patterns."""
