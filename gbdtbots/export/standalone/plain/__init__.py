"""Definitions that take the place of their namesakes in a standalone file. See `shaking.PLAIN`."""
