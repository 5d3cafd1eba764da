"""What records of Othello take for granted."""

COLOURS = ("black", "white")
SCORES_BY_SEAT = True
AS_IN_OPENSPIEL = True
