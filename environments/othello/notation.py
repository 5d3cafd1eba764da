"""What records of Othello take for granted."""

COLOURS = ("black", "white")
AS_IN_OPENSPIEL = True
