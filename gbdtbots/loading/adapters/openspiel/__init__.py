"""A game of OpenSpiel as a `Game`."""
