"""The Python API. Its public names are those of `gbdtbots.__all__`; import them from there.

Games, species and players are named as on the command line. Nothing here prints.
"""

import logging
import operator
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from gbdtbots.arena.match import Match
from gbdtbots.arena.match_log import kept_games
from gbdtbots.errors import UsageError, unknown
from gbdtbots.game import Game, MoveLists, States
from gbdtbots.game.notation import follow, legal_texts, read_move
from gbdtbots.loading.discovery import load_game
from gbdtbots.models.bot import find_columns
from gbdtbots.pipeline.generation import Generation, default_species, generation_of
from gbdtbots.players import analysis
from gbdtbots.players.agent import Analysis, Limit, Player
from gbdtbots.progress import Progress
from gbdtbots.roster.names import find_generation, load_player
from gbdtbots.settings import dotted
from gbdtbots.store.generations import GenerationFolder, StoredModel, TrainingInfo
from gbdtbots.store.records import MatchResult
from gbdtbots.store.replays import replay_files
from gbdtbots.store.run import UNTRAINED, Run
from gbdtbots.store.shards import MODEL_KINDS, ModelKind
from gbdtbots.workers import Workers

if TYPE_CHECKING:  # each takes a second to import
    import lightgbm
    import pandas as pd

    from gbdtbots.models.explain import Explanation

Moves = str | Sequence[str]
"""From the start of the game: `"e2 e8"` or `["e2", "e8"]`."""
DataDir = str | Path | None

_log = logging.getLogger("gbdtbots")
_DTYPES = {int: "Int64", float: "float64", bool: "boolean", str: "string"}


@dataclass(frozen=True)
class _HeldModels(GenerationFolder):
    """A generation in memory, so that a refit on disk does not change a loaded bot."""

    models: Mapping[ModelKind, StoredModel]

    def read(self, kind: ModelKind) -> StoredModel:
        return self.models[kind]

    def info(self, kind: ModelKind) -> TrainingInfo:
        return self.models[kind].info


class Bot:
    """One generation, as `train_bot` and `load_bot` return it. It stands wherever a player's name does."""

    def __init__(self, game: Game, generation: Generation) -> None:
        if folder := generation.folder:
            models = {kind: folder.read(kind) for kind in MODEL_KINDS}
            generation = generation._replace(folder=_HeldModels(folder.path, folder.number, models))
        generation.player(game, Limit())  # one that cannot play is refused now
        self._game, self._generation = game, generation

    def __repr__(self) -> str:
        return f"<Bot {self.name} of {self.environment}>"

    @property
    def name(self) -> str:
        return self._generation.name

    @property
    def environment(self) -> str:
        return self._game.name

    @property
    def generation(self) -> int:
        return self._generation.folder.number if self._generation.folder else UNTRAINED

    def booster(self, model: ModelKind = "value") -> "lightgbm.Booster":
        """A new copy of the `value` or the `policy` model. It takes codes, as `features` gives them."""
        import lightgbm

        return lightgbm.Booster(model_str=self._models().read(_kind(model)).text)

    def features(self, moves: Moves = "", *, model: ModelKind = "value") -> "pd.DataFrame":
        """The booster's input after `moves`: one row for `value`, and one a legal move for `policy`."""
        import pandas as pd

        game, stored = self._game, self._models().read(_kind(model))
        state = _position(game, moves)
        if game.movers(state)[0] < 0:
            raise UsageError("No player is to move here, so the position has no features. Go back one move.")
        if model == "value":
            index, codes = None, game.position_features(state)
        else:
            legal = legal_texts(game, state)
            index = pd.Index(list(legal), name="move")
            codes = game.move_features(state, MoveLists.of([list(legal.values())]))
        names = [feature.name for feature in stored.info.features]
        return pd.DataFrame(codes[find_columns(game, stored)].T, index, names)

    def explain(self, moves: Moves = "", *, move: str | None = None) -> "Explanation":
        """What made the value model's score after `moves`, or the policy model's score of `move`."""
        from gbdtbots.models.explain import Explainer

        explainer, state = Explainer(self._game, self._models()), _position(self._game, moves)
        if move is None:
            return explainer.value(state)
        return explainer.move(state, read_move(self._game, state, str(move)))

    def _models(self) -> GenerationFolder:
        if self._generation.folder is None:
            raise UsageError(
                f"{self.name} is untrained, so it has no models. Load generation 2 or a later one."
            )
        return self._generation.folder


class _LoggedProgress(Progress):
    def note(self, text: str) -> None:
        _log.info("%s", text)


def train_bot(
    environment: str | Path,
    species: str | Path,
    generation: int,
    *,
    settings: Mapping[str, Any] | None = None,
    seed: int | None = None,
    minutes: float | None = None,
    force: bool = False,
    device: str = "auto",
    workers: int | None = None,
    cluster: str | None = None,
    data_dir: DataDir = None,
) -> Bot:
    """Bring a run up to `generation`, as `gbdtbots train` does, and return its champion.

    `settings` is `--set`: `{"self_play.games": 200}`. Progress goes to the logger `gbdtbots`, at level INFO.
    """
    from gbdtbots.pipeline import loop

    overrides = {
        key: np.asarray(value).tolist() for key, value in dotted(settings or {})
    }  # as JSON holds them
    run = Run.configure(_game(environment), str(species), data_dir, _whole("seed", seed), overrides)
    request = loop.TrainRequest(_whole("generation", generation), force=force, device=device, minutes=minutes)
    with closing(Workers(_whole("workers", workers), cluster)) as pool:
        loop.train(run, request, pool, _LoggedProgress())
    return Bot(run.game, generation_of(run, run.champion()))


def load_bot(environment: str | Path, player: str | None = None, *, data_dir: DataDir = None) -> Bot:
    """`player` is a name such as `gbdt-6` or `pretrained`. The default is the default species' champion."""
    game = _game(environment)
    return Bot(game, find_generation(game, player or f"{default_species(game, data_dir)}-best", data_dir))


def analyze(
    environment: str | Path,
    player: str | Bot,
    moves: Moves = "",
    *,
    simulations: int | None = None,
    move_time_ms: int | None = None,
    seed: int = 0,
    data_dir: DataDir = None,
) -> Analysis:
    """Search the position after `moves`. The result's fields are the keys of `gbdtbots analyze --json`."""
    game = _game(environment)
    searcher = _player(game, player, _limit(simulations, move_time_ms), data_dir)
    return next(analysis.analyze(game, searcher, [_position(game, moves)], _whole("seed", seed)))


def match(
    environment: str | Path,
    first: str | Bot,
    second: str | Bot,
    *,
    games: int = 100,
    simulations: int | None = None,
    move_time_ms: int | None = None,
    seed: int = 0,
    workers: int | None = None,
    cluster: str | None = None,
    data_dir: DataDir = None,
) -> MatchResult:
    """Play paired openings with the seats swapped. The fields are the keys of `gbdtbots match --json`."""
    game, limit = _game(environment), _limit(simulations, move_time_ms)
    one, other = (_player(game, player, limit, data_dir) for player in (first, second))
    planned = Match(game, one, other, _whole("games", games), _whole("seed", seed))
    progress = _LoggedProgress()
    with (
        kept_games(planned, None, data_dir, progress) as keep,
        closing(Workers(_whole("workers", workers), cluster)) as pool,
    ):
        return planned.play(pool, progress, on_games=keep)


def history(
    environment: str | Path, species: str | Path | None = None, *, data_dir: DataDir = None
) -> "pd.DataFrame":
    """One row for each generation, with the columns of `gbdtbots status --csv`."""
    import pandas as pd

    from gbdtbots.pipeline.history.rows import COLUMNS, history_rows

    rows = history_rows(_stored_run(environment, species, data_dir))
    return pd.DataFrame(rows).astype({column: _DTYPES[kind] for column, kind in COLUMNS.items()})


def samples(
    environment: str | Path,
    species: str | Path | None = None,
    *,
    model: ModelKind = "value",
    batches: int | Iterable[int] | None = None,
    codes: bool = False,
    data_dir: DataDir = None,
) -> "pd.DataFrame":
    """The `value` or `policy` samples of some batches, or of all that are finished. Missing shards are built.

    Features are in the game's own units or, with `codes`, as a booster takes them.
    """
    from gbdtbots.pipeline.sample_table import sample_table

    kind, run = _kind(model), _stored_run(environment, species, data_dir)
    ready = [b for b in run.batches() if run.batch(b).finished and replay_files(run.batch_folder(b))]
    if not ready:
        raise UsageError(
            f"{run.folder} has no finished batch, so it has no samples. Play one with train_bot."
        )
    if batches is None:
        return sample_table(run, kind, ready, codes)
    wanted = {_whole("batches", batch) for batch in (batches if isinstance(batches, Iterable) else [batches])}
    if not wanted or wanted - set(ready):
        lacking = (
            f"no finished batch {min(wanted - set(ready))}" if wanted else "samples, but `batches` is empty"
        )
        raise UsageError(f"{run.folder} has {lacking}. Choose from {ready[0]} to {ready[-1]}.")
    return sample_table(run, kind, sorted(wanted), codes)


def _game(environment: str | Path) -> Game:
    if not isinstance(environment, str | Path):
        raise UsageError(
            f"The first argument names the game, such as 'quoridor', and cannot be {environment!r}."
        )
    return load_game(str(environment))


def _stored_run(environment: str | Path, species: str | Path | None, data_dir: DataDir) -> Run:
    game = _game(environment)
    run = Run.open(game, str(species or default_species(game, data_dir)), data_dir)
    if not run.folder.exists():
        raise UsageError(f"There is no run in {run.folder}. Check data_dir, or start one with train_bot.")
    return run


def _player(game: Game, player: str | Bot, limit: Limit, data_dir: DataDir) -> Player:
    if not isinstance(player, Bot):
        return load_player(game, str(player), limit, data_dir)
    if player.environment != game.name:
        raise UsageError(
            f"{player.name} plays {player.environment}, not {game.name}. Name that game instead."
        )
    return player._generation.player(game, limit)


def _position(game: Game, moves: Moves) -> States:
    texts = game.split_moves(moves) if isinstance(moves, str) else [str(move) for move in moves]
    return follow(game, texts)[0]


def _limit(simulations: int | None, move_time_ms: int | None) -> Limit:
    return Limit(_whole("simulations", simulations), _whole("move_time_ms", move_time_ms))


def _kind(model: ModelKind) -> ModelKind:
    if model not in MODEL_KINDS:
        raise unknown("model", str(model), MODEL_KINDS)
    return model


def _whole(name: str, number: Any) -> Any:
    """A plain int, also from the NumPy integer that a DataFrame gives. None stays None."""
    try:
        whole = None if number is None else operator.index(number)
    except TypeError:
        raise UsageError(f"Cannot use {number!r} for {name}. Give a whole number.") from None
    if whole is not None and not 0 <= whole < 2**63:
        raise UsageError(f"{name}={whole} is out of range. Give a number from 0 to 2**63 - 1.")
    return whole
