"""AlphaZero with gradient-boosted trees in place of the neural network.

The names in `__all__` are public, as are those of `gbdtbots.game.__all__`. Everything else may change.
"""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from gbdtbots.errors import GbdtbotsError, UsageError
from gbdtbots.version import __version__ as __version__

__all__ = [
    "Bot",
    "GbdtbotsError",
    "UsageError",
    "analyze",
    "history",
    "load_bot",
    "match",
    "samples",
    "train_bot",
]

# A wheel holds the games and species inside this package; a checkout keeps them beside it.
if not Path(__path__[0], "environments").is_dir():
    __path__.append(str(Path(__path__[0]).parent))

if TYPE_CHECKING:
    from gbdtbots.api import Bot, analyze, history, load_bot, match, samples, train_bot
else:

    def __getattr__(name: str) -> object:
        """The API loads at its first use, because an engine must answer before NumPy could be imported."""
        if name not in __all__:
            raise AttributeError(f"module 'gbdtbots' has no attribute {name!r}")
        return getattr(import_module("gbdtbots.api"), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
