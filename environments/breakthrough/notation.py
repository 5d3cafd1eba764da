"""What records of Breakthrough take for granted."""

COLOURS = ("white", "black")
