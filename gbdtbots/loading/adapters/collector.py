"""A setting for the processes that gbdtbots owns: the command line and its workers."""

YOUNG_OBJECTS = 100_000
"""For `gc.set_threshold`. At Python's 700, the collector keeps walking a plain-Python game's search trees."""
