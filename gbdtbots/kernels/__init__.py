"""Compiling with Numba, its cache, and the bit and vector operations that kernels use."""
