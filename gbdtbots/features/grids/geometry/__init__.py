"""Kernels that measure 64 boards at once, a byte for each. `Planes` lays the boards out for them."""
