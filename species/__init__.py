"""Recipes for search and training, one TOML file each."""
