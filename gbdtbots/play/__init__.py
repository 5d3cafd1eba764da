"""Players, their matches and ratings, and outside engines."""
