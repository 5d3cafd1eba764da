"""The built-in games, one folder each. Each folder offers `create(**parameters)`."""
