"""Figures, the HTML page and TensorBoard events."""
