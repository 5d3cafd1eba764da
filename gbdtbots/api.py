"""The Python API. Its public names are those of `gbdtbots.__all__`; import them from there.

Games, species and players are named as on the command line. Nothing here prints.
"""

import logging
import operator
from collections.abc import Callable, Iterable, Mapping
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Union

import numpy as np

from gbdtbots.errors import UsageError, unknown
from gbdtbots.game import Game, MoveLists, Position, Rules
from gbdtbots.loading.diagrams import Diagram
from gbdtbots.loading.discovery import game_from_class, is_built_in, load_game
from gbdtbots.loading.given import Where, read_given
from gbdtbots.loading.signature import rules_signature
from gbdtbots.models.inputs import Inputs
from gbdtbots.notation.lines import legal_texts, read_move
from gbdtbots.pipeline.generation import Generation, generation_of
from gbdtbots.play.arena.match import Match
from gbdtbots.play.arena.match_log import kept_games
from gbdtbots.play.players import analysis
from gbdtbots.play.players.agent import Analysis, Limit, Player
from gbdtbots.play.players.levels import LEVELS
from gbdtbots.progress import Progress
from gbdtbots.roster.chooser import Chooser
from gbdtbots.roster.function import FunctionPlayer, Situation
from gbdtbots.roster.held import held
from gbdtbots.roster.names import find_bot, load_player, player_of, with_level
from gbdtbots.roster.packed import write_packed
from gbdtbots.roster.repacking import bot_destination
from gbdtbots.settings.schema import dotted
from gbdtbots.store.data_folder import DataFolder
from gbdtbots.store.generations import GenerationFolder
from gbdtbots.store.records import MatchResult
from gbdtbots.store.replays import replay_files
from gbdtbots.store.run import UNTRAINED, Run
from gbdtbots.store.shards import MODEL_KINDS, ModelKind
from gbdtbots.workers import Workers

if TYPE_CHECKING:  # each takes a second to import
    import lightgbm
    import pandas as pd

    from gbdtbots.models.explain import Explanation

Environment = str | Path | type[Position] | type[Rules]
Entrant = Union[str, Path, "Bot", Callable[[Situation], Any]]
Mover = int | str | None
DataDir = str | Path | None

_log = logging.getLogger("gbdtbots")
_DTYPES = {int: "Int64", float: "float64", bool: "boolean", str: "string"}


class Bot:
    """One generation, as `train_bot` and `load_bot` return it. It stands wherever a player's name does."""

    def __init__(self, game: Game, generation: Generation, level: int | None, data: DataFolder) -> None:
        self._data = data
        self._game, self._generation, self._level = game, held(generation), level
        # Made at once, so that a bot that cannot play is refused here.
        self._choosers = {level: Chooser(game, self._generation, level)}

    def __repr__(self) -> str:
        return f"<Bot {self.name} of {self.environment}>"

    @property
    def name(self) -> str:
        return with_level(self._generation.name, self._level)

    @property
    def environment(self) -> str:
        return self._game.name

    @property
    def generation(self) -> int:
        return self._generation.folder.number if self._generation.folder else UNTRAINED

    def choose(
        self,
        moves: Where = "",
        *,
        board: Diagram | None = None,
        mover: Mover = None,
        simulations: int | None = None,
        move_time_ms: int | None = None,
        level: int | None = None,
        threads: int = 1,
        seed: int | None = None,
    ) -> Any:
        """A move in notation or, given a position in place of `moves`, one of its `legal_moves()`.

        The tree is kept while each call follows on from the last. With a `seed`, each call stands alone.
        """
        if (level := self._level if level is None else _whole("level", level)) not in self._choosers:
            if level not in LEVELS:
                raise UsageError(f"There is no level {level}. Give one from {min(LEVELS)} to {max(LEVELS)}.")
            self._choosers[level] = Chooser(self._game, self._generation, level)
        given, limit = read_given(self._game, moves, board, mover), _limit(simulations, move_time_ms, threads)
        given.require_mover(self._game)
        return given.answer(self._game, self._choosers[level].choose(given, limit, _whole("seed", seed)))

    def pack(self, path: str | Path, *, force: bool = False) -> Path:
        """Write it as one file, as `gbdtbots pack` does."""
        destination = bot_destination(Path(path).expanduser(), self._game, self._data, force)
        destination = replace(destination, how_to_force="give force=True")
        write_packed(destination, self._game, self._generation, self._level)
        return destination.path

    def booster(self, model: ModelKind = "value") -> "lightgbm.Booster":
        """A new copy of the `value` or the `policy` model. It takes codes, as `features` gives them."""
        import lightgbm

        return lightgbm.Booster(model_str=self._models().read(_kind(model)).text)

    def features(
        self,
        moves: Where = "",
        *,
        board: Diagram | None = None,
        mover: Mover = None,
        model: ModelKind = "value",
    ) -> "pd.DataFrame":
        """The booster's input after `moves`: one row for `value`, and one a legal move for `policy`."""
        import pandas as pd

        game, stored = self._game, self._models().read(_kind(model))
        state = read_given(game, moves, board, mover).state
        if game.movers(state)[0] < 0:
            raise UsageError("No player is to move here, so the position has no features. Go back one move.")
        index = lists = None
        if model == "policy":
            legal = legal_texts(game, state)
            index, lists = pd.Index(list(legal), name="move"), MoveLists.of([list(legal.values())])
        names = [feature.name for feature in stored.info.features]
        return pd.DataFrame(Inputs(game, stored).rows(state, lists), index, names)

    def explain(
        self, moves: Where = "", *, board: Diagram | None = None, mover: Mover = None, move: str | None = None
    ) -> "Explanation":
        """What made the value model's score after `moves`, or the policy model's score of `move`."""
        from gbdtbots.models.explain import Explainer

        explainer = Explainer(self._game, self._models())
        state = read_given(self._game, moves, board, mover).state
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
    environment: Environment,
    species: str | Path,
    generation: int | None = None,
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

    With `minutes` and no generation, it trains the best bot that it can in that time.
    `settings` is `--set`: `{"self_play.games": 200}`. Progress goes to the logger `gbdtbots`, at level INFO.
    """
    from gbdtbots.pipeline import loop

    # NumPy's numbers and tuples become what JSON holds.
    overrides = {key: np.asarray(value).tolist() for key, value in dotted(settings or {})}
    run = DataFolder(data_dir).configure_run(
        _game(environment), str(species), _whole("seed", seed), overrides
    )
    request = loop.TrainRequest(_whole("generation", generation), force=force, device=device, minutes=minutes)
    with closing(Workers(_whole("workers", workers), cluster)) as pool:
        loop.train(run, request, pool, _LoggedProgress())
    return Bot(run.game, generation_of(run, run.champion()), None, DataFolder(data_dir))


def load_bot(environment: Environment, player: str | Path | None = None, *, data_dir: DataDir = None) -> Bot:
    """`player` is such as `gbdt-6`, `pretrained@3` or `friend.gbdtbot`. The default is the champion."""
    game, data = _game(environment), DataFolder(data_dir)
    return Bot(game, *find_bot(game, str(player or f"{data.default_species(game)}-best"), data), data)


def analyze(
    environment: Environment,
    player: str | Path | Bot,
    moves: Where = "",
    *,
    board: Diagram | None = None,
    mover: Mover = None,
    simulations: int | None = None,
    move_time_ms: int | None = None,
    threads: int = 1,
    seed: int = 0,
    data_dir: DataDir = None,
) -> Analysis:
    """Search one position. The result's fields are the keys of `gbdtbots analyze --json`."""
    game = _game(environment)
    searcher = _player(game, player, _limit(simulations, move_time_ms, threads), DataFolder(data_dir))
    state = read_given(game, moves, board, mover).state
    return next(analysis.analyze(game, searcher, [state], _whole("seed", seed)))


def match(
    environment: Environment,
    first: Entrant,
    second: Entrant,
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
    game, limit, data = _game(environment), _limit(simulations, move_time_ms), DataFolder(data_dir)
    one, other = (_player(game, player, limit, data) for player in (first, second))
    planned = Match(game, one, other, _whole("games", games), _whole("seed", seed))
    progress = _LoggedProgress()
    if workers is None and (callable(first) or callable(second)):
        workers = 1  # in this process, where the function's prints, records and breakpoints work
    with (
        kept_games(planned, None, data, progress) as keep,
        closing(Workers(_whole("workers", workers), cluster)) as pool,
    ):
        return planned.play(pool, progress, on_games=keep)


def history(
    environment: Environment, species: str | Path | None = None, *, data_dir: DataDir = None
) -> "pd.DataFrame":
    """One row for each generation, with the columns of `gbdtbots status --csv`."""
    import pandas as pd

    from gbdtbots.pipeline.history.rows import COLUMNS, history_rows

    rows = history_rows(_stored_run(environment, species, DataFolder(data_dir)))
    return pd.DataFrame(rows).astype({column: _DTYPES[kind] for column, kind in COLUMNS.items()})


def samples(
    environment: Environment,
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

    kind, run = _kind(model), _stored_run(environment, species, DataFolder(data_dir))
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


def _game(environment: Environment) -> Game:
    if isinstance(environment, type):
        return game_from_class(environment)
    if not isinstance(environment, str | Path):
        raise UsageError(
            f"The first argument names the game, such as 'quoridor', or is its class. "
            f"It cannot be {environment!r}."
        )
    return load_game(str(environment))


def _stored_run(environment: Environment, species: str | Path | None, data: DataFolder) -> Run:
    run = data.open_run(_game(environment), str(species or ""))
    if not run.folder.exists():
        raise UsageError(f"There is no run in {run.folder}. Check data_dir, or start one with train_bot.")
    return run


def _player(game: Game, player: Entrant, limit: Limit, data: DataFolder) -> Player:
    if callable(player):
        return FunctionPlayer(getattr(player, "__name__", type(player).__name__), player)
    if not isinstance(player, Bot):
        return load_player(game, str(player), limit, data)
    is_same = player.environment == game.name and is_built_in(player._game) == is_built_in(game)
    if not is_same and rules_signature(player._game) != rules_signature(game):
        raise UsageError(
            f"{player.name} plays {player._game.source}, not {game.source}. Name that game instead."
        )
    return player_of(game, player._generation, player._level, limit)


def _limit(simulations: int | None, move_time_ms: int | None, threads: int = 1) -> Limit:
    return Limit(
        _whole("simulations", simulations), _whole("move_time_ms", move_time_ms), _whole("threads", threads)
    )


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
