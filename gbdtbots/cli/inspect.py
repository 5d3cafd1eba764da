"""`inspect`: what a generation's models look like."""

from gbdtbots.cli import options


def inspect(env: options.Env, player: options.Player) -> None:
    """Read a generation's dumps."""
    raise NotImplementedError
