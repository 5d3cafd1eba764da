"""Move text."""
