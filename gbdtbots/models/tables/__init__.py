"""Pattern tables: a few columns, read as the digits of a number, pick a learned weight."""
