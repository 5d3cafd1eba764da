"""Fitting with LightGBM, and scoring without it."""

import os

# OpenMP's threads spin for milliseconds while they wait for each other. When another program holds a core,
# that makes a fit many times slower. The library reads this once, as it loads.
if "OMP_WAIT_POLICY" not in os.environ:
    os.environ.setdefault("GOMP_SPINCOUNT", "2000")
