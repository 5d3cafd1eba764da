"""The Quoridor Text Protocol. The package finds this module by its name, beside the game's class.

It is a folder of its own so that a change here leaves the game's fingerprint and compiled kernels valid.
"""

from gbdtbots.environments.quoridor.qtp.dialects import DIALECTS

__all__ = ["DIALECTS"]
