"""From the name that a user types to a player."""
