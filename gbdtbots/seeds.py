"""Randomness that depends on what the work is, never on who does it or when."""

import numpy as np
import xxhash


def derive_seed(*parts: int | str) -> int:
    """A 64-bit number that is fixed by its parts, such as (run seed, "self-play", batch, chunk)."""
    return xxhash.xxh3_64_intdigest("\0".join(map(str, parts)).encode())


def seeded(*parts: int | str) -> np.random.Generator:
    return np.random.default_rng(derive_seed(*parts))
