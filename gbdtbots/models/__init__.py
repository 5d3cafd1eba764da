"""Fitting with LightGBM, and scoring without it."""
