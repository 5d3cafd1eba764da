"""A `Position` class as a `Game`."""
