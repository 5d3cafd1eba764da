"""While a command compiles one kernel, other processes compile those that it will need next.

`python -m gbdtbots.cli.head_start ENV PART` is such a process. They meet only in the kernels' cache.
"""

import gc
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from tempfile import TemporaryDirectory
from typing import Any

from typer.core import TyperCommand

from gbdtbots.loading.adapters.collector import YOUNG_OBJECTS
from gbdtbots.progress import COMPILING

FEATURES, SEARCH = "features", "search"
BESIDE_TRAINING, BESIDE_PLAY = (FEATURES, SEARCH), (SEARCH, FEATURES)
"""The most useful first. Training begins with a search that reads no features, and a bot begins with them."""


class HeadStarted(TyperCommand):
    """A command that plays the game ENV."""

    def invoke(self, ctx: Any) -> Any:
        if ctx.params.get("workers") == 1 or ctx.params.get("cluster"):
            return super().invoke(ctx)
        with head_start(ctx.params["env"], BESIDE_TRAINING if "species" in ctx.params else BESIDE_PLAY):
            return super().invoke(ctx)


@contextmanager
def head_start(env: str, parts: tuple[str, ...] = BESIDE_TRAINING) -> Iterator[None]:
    """It costs nothing unless the block has to compile."""
    helpers: list[subprocess.Popen[bytes]] = []

    def start(text: str) -> None:
        cpus = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
        if not helpers:
            quiet: dict[str, Any] = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
            with suppress(OSError):  # a helper's faults are the command's too, and it will report them
                for part in parts[: cpus - 1]:
                    helpers.append(
                        subprocess.Popen([sys.executable, "-P", "-m", __name__, env, part], **quiet)
                    )

    try:
        with COMPILING.told_to(start, after=0):
            yield
    finally:
        for helper in helpers:
            helper.kill()
            helper.wait()


def _compile(env: str, part: str) -> None:
    from gbdtbots.loading.discovery import load_game

    game = load_game(env)
    state = game.start(1)
    if part == FEATURES:
        while game.movers(state)[0] < 0:
            state = game.apply(state, game.legal_moves(state).moves[:1])
        # A bot needs these last, and compiles the position's features meanwhile.
        game.move_features(state, game.legal_moves(state))
        game.position_features(state)
    else:
        from gbdtbots.play.players.agent import Limit
        from gbdtbots.play.players.thinker import Thinker
        from gbdtbots.roster.names import load_player
        from gbdtbots.store.data_folder import DataFolder

        with TemporaryDirectory() as no_runs:
            data = DataFolder(no_runs)
            untrained = load_player(game, f"{data.default_species(game)}-1", Limit(), data)
        Thinker(game, untrained).warm_up()


if __name__ == "__main__":
    gc.set_threshold(YOUNG_OBJECTS)
    _compile(*sys.argv[1:])
    os._exit(0)
