"""A `Rules` class as a `Game`."""
