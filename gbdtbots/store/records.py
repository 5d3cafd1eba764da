"""What a run remembers about itself, its batches and its gates."""

from typing import Any

import msgspec

from gbdtbots.game.description import Description
from gbdtbots.store.manifests import Versioned


class RunRecord(Versioned, kw_only=True):
    game: str
    species: str
    seed: int
    overrides: dict[str, Any]
    """Everything given with `--set`, by dotted key."""
    settings: dict[str, Any]
    """All settings as they last stood."""
    from_own_file: dict[str, Any] = {}  # noqa: RUF012 (msgspec copies defaults)
    """What the user's own species file last said."""
    built_in: bool | None = None
    """Whether the game is built in, and not a user's of that name. Read it with `is_of_built_in_game`."""
    description: Description | None = None
    """The prober's, less what the run's own games have refuted."""
    code: str = ""
    """The fingerprint of the game that `description` describes."""
    newest_batch: int = 0
    """The highest number that a batch has had, so that a deleted batch's is not given out again."""


class BatchRecord(Versioned, kw_only=True):
    """Written before the first game, so that a resumed batch goes on as it began, and after the last."""

    generation: int | None = None
    """Who played it. None for an import."""
    seed: int = 0
    settings: dict[str, Any] = {}  # noqa: RUF012 (msgspec copies defaults)
    epsilon: float = 0.0
    """For a species without search, the share of random moves."""
    earlier_champions: list[int] = []  # noqa: RUF012
    """For a species without search, the generations among its opponents."""
    finished: bool = True
    games: int = 0
    positions: int = 0
    draws: int = 0
    simulations: int = 0
    seconds: float = 0.0
    worker_seconds: float = 0.0
    """`seconds` times the number of workers. 0 is unknown."""
    stopped_at_limit: int | None = None
    """The games that `max_plies` ended. None where they were not counted."""
    stopped_game: str = ""
    """The id of one of them."""


class GenerationPlan(Versioned, kw_only=True):
    """Written before a generation's work starts, so that resuming and `--force` repeat it exactly."""

    head_batch: int
    opponent: int
    gate_seed: int
    settings: dict[str, Any] = {}  # noqa: RUF012
    """What `train --minutes` decided for this generation, by dotted key."""


class SeatResult(msgspec.Struct, kw_only=True, frozen=True):
    wins: int
    draws: int
    losses: int


class MatchResult(msgspec.Struct, kw_only=True, frozen=True):
    """For the first-named player. Intervals are 95%."""

    games: int
    wins: int
    draws: int
    losses: int
    score: float
    elo: float
    elo_low: float
    elo_high: float
    distinct_games: int
    mean_return: float | None = None
    """In the game's own units. An interval is None where the games show no spread to work it out from."""
    mean_return_low: float | None = None
    mean_return_high: float | None = None
    others_mean_return: float | None = None
    return_lead: float | None = None
    """`mean_return` less `others_mean_return`."""
    return_lead_low: float | None = None
    return_lead_high: float | None = None
    return_score: float | None = None
    """Like `score`, but each game counts in proportion to the lead by which it was won or lost."""
    mean_placing: float | None = None
    """1 is first. Seats that tie share their places."""
    mean_placing_low: float | None = None
    mean_placing_high: float | None = None
    by_seat: list[SeatResult] = []
    """Its games in each seat. Empty in a result that was stored before seats were counted."""
    move_ms: list[float] = []
    """Where a clock or an outside engine took part: the mean time of its moves, and of its opponent's."""
    equal_clocks: bool | None = None
    clock_faults: list[str] = []
    """Why the clocks were not equal."""


class GateRecord(Versioned, kw_only=True):
    models: list[str]
    """The checksums of the models that were gated. After a refit that changes them, this record is void."""
    opponent: int
    threshold: float
    promoted: bool
    result: MatchResult
    seconds: float
    opponent_models: list[str] | None = None
    """Likewise for the opponent. None in a record from before they were kept."""
    value_skill: float | None = None
    """0 for a value model that does no better than guessing the mean, and 1 for a perfect one."""
