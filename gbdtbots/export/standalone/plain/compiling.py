"""For `kernels.compiling`: a kernel is the Python function that it was written as."""

from typing import Any


def kernel(function: Any) -> Any:
    return function


lean_kernel = kernel


def count_bits(bits: Any) -> int:
    return int(bits).bit_count()


def lowest_bit(bits: Any) -> int:
    return (int(bits) & -int(bits)).bit_length() - 1 if bits else 64
