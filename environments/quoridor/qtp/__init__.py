"""The Quoridor Text Protocol. The package finds this module by its name, in the game's folder.

It is a folder of its own so that a change here leaves the game's fingerprint and compiled kernels valid.
"""

from gbdtbots.environments.quoridor.qtp.dialects import dialects_of

__all__ = ["dialects_of"]
