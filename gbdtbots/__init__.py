"""AlphaZero with gradient-boosted trees in place of the neural network."""

from pathlib import Path

__version__ = "0.1.0"

# A wheel holds the games and species inside this package; a checkout keeps them beside it.
if not Path(__path__[0], "environments").is_dir():
    __path__.append(str(Path(__path__[0]).parent))
