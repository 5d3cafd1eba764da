"""From names and files to games, and the checker."""
