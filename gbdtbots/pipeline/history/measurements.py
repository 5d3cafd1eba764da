"""What a run remembers of the games that measure each generation. None of them chooses a champion."""

from contextlib import suppress

import msgspec

from gbdtbots.play.arena.timing import TimedResult
from gbdtbots.store.manifests import DamagedFileError, Versioned, read_manifest, write_manifest
from gbdtbots.store.records import MatchResult
from gbdtbots.store.run import Run

STAGE = "baselines"


class Measurement(msgspec.Struct, kw_only=True):
    opponent: str
    """The baseline's identity. If a later version plays otherwise, it is rated as another player."""
    result: TimedResult
    seconds: float


class RatingMatch(msgspec.Struct, kw_only=True):
    models: list[str]
    """The checksums of that earlier generation's models."""
    result: MatchResult
    seconds: float


class Yardstick(msgspec.Struct, kw_only=True):
    odds: float
    """The time that `rollout` took for a move, divided by the bot's. An estimate if `result` is not timed."""
    simulations: int
    rollout_simulations: int
    """Each side's mean for a move."""
    result: TimedResult
    seconds: float


class MeasurementRecord(Versioned, kw_only=True):
    models: list[str]
    """The checksums of the models that played. After a refit that changes them, this record is void."""
    baselines: dict[str, Measurement] = {}  # noqa: RUF012 (msgspec copies defaults)
    rating_matches: dict[int, RatingMatch] = {}  # noqa: RUF012
    """By opponent. The first is the generation that had half as much self-play behind it."""
    yardstick: Yardstick | None = None


def read_measurements(run: Run, generation: int) -> MeasurementRecord:
    """What holds for the present models of the generation and of its opponents."""
    with suppress(DamagedFileError):  # derived, so it is simply measured again
        record = read_manifest(run.history_path(STAGE, generation), MeasurementRecord)
        if record and record.models == run.model_checksums(generation):
            if not all(run.has_models(g, each.models) for g, each in record.rating_matches.items()):
                record.rating_matches = {}
            return record
    return MeasurementRecord(models=[])


def save_measurements(run: Run, generation: int, record: MeasurementRecord) -> None:
    record.models, record.baselines = run.model_checksums(generation), dict(sorted(record.baselines.items()))
    write_manifest(run.history_path(STAGE, generation), record)
