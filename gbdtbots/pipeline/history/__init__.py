"""How a run is measured, and its story as a table."""
