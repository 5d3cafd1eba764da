"""What a run remembers of each generation's games against the baselines."""

import msgspec

from gbdtbots.store.manifests import DamagedFileError, Versioned, read_manifest, write_manifest
from gbdtbots.store.records import MatchResult
from gbdtbots.store.run import UNTRAINED, Run

STAGE = "baselines"


class Measurement(msgspec.Struct, kw_only=True):
    opponent: str
    """The baseline's identity. If a later version plays otherwise, it is rated as another player."""
    result: MatchResult
    seconds: float


class MeasurementRecord(Versioned, kw_only=True):
    models: list[str]
    """The checksums of the models that played. After a refit that changes them, this record is void."""
    baselines: dict[str, Measurement]


def read_measurements(run: Run, generation: int) -> dict[str, Measurement]:
    """By baseline, for the generation's present models."""
    try:
        record = read_manifest(run.history_path(STAGE, generation), MeasurementRecord)
        return record.baselines if record and record.models == _models(run, generation) else {}
    except DamagedFileError:
        return {}  # derived, so it is simply measured again


def add_measurement(run: Run, generation: int, baseline: str, measurement: Measurement) -> None:
    baselines = dict(sorted((read_measurements(run, generation) | {baseline: measurement}).items()))
    record = MeasurementRecord(models=_models(run, generation), baselines=baselines)
    write_manifest(run.history_path(STAGE, generation), record)


def _models(run: Run, generation: int) -> list[str]:
    return [] if generation == UNTRAINED else run.model_checksums(generation)
