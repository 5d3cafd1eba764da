"""`compile`: fill the cache of machine code ahead of time."""

import time
from contextlib import suppress
from tempfile import TemporaryDirectory, TemporaryFile
from typing import Annotated

from typer import Argument

from gbdtbots.cli.head_start import head_start
from gbdtbots.cli.terminal.output import duration
from gbdtbots.errors import GbdtbotsError, UsageError

REHEARSAL = {
    "self_play.games": 32,
    "search.simulations": 8,
    "arena.games": 2,
    "arena.baseline_games": 0,
    "value.trees": 2,
    "policy.trees": 2,
}


def compile_games(
    envs: Annotated[
        list[str] | None,
        Argument(metavar="[ENV]...", help="Games. Default: every built-in and installed one."),
    ] = None,
) -> None:
    """Compile ahead of time, for a container image or a tournament."""
    from gbdtbots.kernels.turns import cache_folder
    from gbdtbots.loading.discovery import game_names

    folder = cache_folder()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=folder).close()
    except OSError as error:
        raise GbdtbotsError(
            f"Cannot keep machine code in {folder}: {error.strerror}. Set NUMBA_CACHE_DIR to another folder."
        ) from None
    for env in envs or game_names():
        started = time.perf_counter()
        with head_start(env):
            _rehearse(env)
        print(f"{env} is ready ({duration(time.perf_counter() - started)}).", flush=True)
    print(f"The machine code is in {folder}. It serves this kind of processor.")


def _rehearse(env: str) -> None:
    """Which kernels a game needs shows only in use, so a tiny bot is trained and played, and thrown away."""
    from gbdtbots import api
    from gbdtbots.loading.discovery import load_game
    from gbdtbots.play.players.agent import Limit
    from gbdtbots.play.players.baselines import BASELINES
    from gbdtbots.play.players.thinker import Thinker
    from gbdtbots.roster.names import load_player
    from gbdtbots.store.data_folder import DataFolder

    game = load_game(env)
    with TemporaryDirectory() as folder:
        data = DataFolder(folder)
        species = data.default_species(game)
        api.train_bot(env, species, 2, settings=REHEARSAL, device="cpu", workers=1, data_dir=folder)
        for opponent in BASELINES:
            with suppress(UsageError):  # this baseline cannot play the game
                api.match(env, f"{species}-2", opponent, games=2, simulations=64, workers=1, data_dir=folder)
        Thinker(game, load_player(game, f"{species}-2", Limit(), data)).warm_up()
