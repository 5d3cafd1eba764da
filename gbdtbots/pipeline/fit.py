"""Stage three: LightGBM fits both models, and the generation is saved with its dumps."""

import platform
import time
from collections import Counter
from functools import partial
from importlib.metadata import version
from itertools import chain, zip_longest
from typing import Any

import lightgbm

from gbdtbots.errors import GbdtbotsError
from gbdtbots.features.adapted import description_of
from gbdtbots.loading.witnesses import Testimony
from gbdtbots.models.bot import Scorer
from gbdtbots.models.devices import Device
from gbdtbots.models.dumps import with_units
from gbdtbots.models.fitted import columns_of, game_features
from gbdtbots.models.fitting import FitJob
from gbdtbots.models.inputs import features_of
from gbdtbots.models.memory import fit_bytes, spare_bytes
from gbdtbots.models.stacking import fit_stack
from gbdtbots.pipeline.checks import newer_batch_hint
from gbdtbots.pipeline.learners import learner_for
from gbdtbots.pipeline.samples.selection import Examples, TooFewRowsError
from gbdtbots.pipeline.samples.window import Window
from gbdtbots.progress import Progress
from gbdtbots.seeds import derive_seed
from gbdtbots.settings.pace import pace_of
from gbdtbots.store.generations import ModelName, StoredModel, TrainingInfo
from gbdtbots.store.manifests import checksum
from gbdtbots.store.run import Run
from gbdtbots.store.shards import MODEL_KINDS, ModelKind
from gbdtbots.version import __version__

_SMALLER = {
    "value": "window.max_games or window.positions_per_batch",
    "policy": "policy.max_positions or window.max_games",
}


def fit_generation(
    run: Run, generation: int, window: Window, device: Device, threads: int, progress: Progress
) -> None:
    models: dict[ModelName, StoredModel] = {}
    dumps: dict[ModelName, Any] = {}
    _require_memory(run, window, "value", _value_rows(run, window))  # choosing the rows takes memory too
    testimony, learner = Testimony(run.game, _witness_games(run, window)), learner_for(run.settings)
    started = time.perf_counter()

    def fit(name: ModelName, examples: Examples) -> Scorer:
        nonlocal started
        models[name], booster = _fit_model(run, generation, name, window, examples, device, threads, progress)
        if name in MODEL_KINDS:
            dumps[name] = with_units(booster.dump_model(), models[name].info.features)
        info = models[name].info
        info.witnesses = testimony.witnesses({each.name for each in game_features(info)}, name != "value")
        info.seconds, started = time.perf_counter() - started, time.perf_counter()
        return Scorer(run.game, models[name])

    try:
        learner.fit_moves(
            run, generation, window, fit("value", learner.value_examples(window, run.seed)), fit
        )
    except TooFewRowsError as error:
        raise GbdtbotsError(f"{error}{newer_batch_hint(run, window.head)}") from None
    run.generation(generation).write(models, dumps)


def _witness_games(run: Run, window: Window) -> list[str]:
    """The rarest game of each shard, then the next rarest of each, and so on. The newest shards go first."""
    manifests = filter(None, (piece.shard.manifest() for piece in reversed(window.slices)))
    ranked = chain.from_iterable(zip_longest(*(manifest.witnesses for manifest in manifests)))
    games, room = [], pace_of(run.game).witness_plies
    for moves in filter(None, dict.fromkeys(ranked)):
        games.append(moves)
        if (room := room - moves.count(" ") - 1) <= 0:
            break
    return games


def _value_rows(run: Run, window: Window) -> int:
    """From the manifests alone, so an estimate."""
    rows = Counter[int]()
    for piece in window.slices:
        if manifest := piece.shard.manifest():
            rows[piece.batch] += manifest.rows["value"] * piece.games // len(manifest.families)
    copies = min(run.settings.samples.symmetries, run.game.symmetries)
    return sum(min(count, copies * run.settings.window.positions_per_batch) for count in rows.values())


def _require_memory(run: Run, window: Window, kind: ModelKind, rows: int) -> None:
    needed, spare = (
        fit_bytes(rows, len(columns_of(run.game, kind)), getattr(run.settings, kind).row_fraction),
        spare_bytes(),
    )
    if needed > spare:
        raise GbdtbotsError(
            f"The window is too large for this machine: the {kind} model's {rows:,} rows, from "
            f"{window.games:,} games, need about {needed / 1e6:,.0f} MB, and {spare / 1e6:,.0f} MB are to be "
            f"had. Lower {_SMALLER[kind]} with --set and run the command again; the games are kept."
        )


def _fit_model(
    run: Run,
    generation: int,
    name: ModelName,
    window: Window,
    examples: Examples,
    device: Device,
    threads: int,
    progress: Progress,
) -> tuple[StoredModel, lightgbm.Booster]:
    kind: ModelKind = "value" if name == "value" else "policy"
    objective, training, validation, merged, stops_early = examples
    _require_memory(run, window, kind, len(training.labels) + len(validation.labels))
    features = list(columns_of(run.game, kind))
    names = [feature.name for feature in features]
    job = FitJob(
        objective=objective,
        columns=names,
        training=training,
        validation=validation,
        settings=merged or getattr(run.settings, kind),
        seed=derive_seed(run.seed, generation, name),
        stops_early=stops_early,
    )
    label = f"Generation {generation}: {name} model on {len(training.labels):,} rows"
    with progress.task(label, job.settings.trees, "trees") as advance:
        offered = None if merged else features_of(run.game, kind)
        stack = partial(fit_stack, job, features, offered, run.settings.features)
        (fitted, features, tables, table_features), device_name = device.fit(
            len(training.labels) * len(features), lambda where: stack(where, threads, advance), progress.note
        )
    names, packed = [feature.name for feature in features], tables.encode() if tables else b""

    booster = lightgbm.Booster(model_str=fitted.text)
    info = TrainingInfo(
        game=run.game.name,
        species=run.species,
        generation=generation,
        model=kind,
        model_checksum=checksum(fitted.text.encode()),
        objective=job.objective,
        features=features,
        settings=run.settings.keys(),
        seed=run.seed,
        head_batch=window.head,
        batches=window.batches,
        games=window.games,
        training_rows=len(training.labels),
        validation_rows=len(validation.labels),
        trees=booster.num_trees(),
        training_loss=[float(loss) for loss in fitted.training_loss],
        validation_loss=[float(loss) for loss in fitted.validation_loss],
        importance_gain=dict(zip(names, booster.feature_importance("gain").tolist(), strict=True)),
        importance_splits=dict(zip(names, booster.feature_importance("split").tolist(), strict=True)),
        device=device_name,
        seconds=0,
        libraries={"gbdtbots": __version__, "python": platform.python_version()}
        | {name: version(name) for name in ("lightgbm", "numpy", "numba")},
        description=description_of(run.game),
        table_sums=tables.sum_count if tables else 0,
        table_features=list(table_features),
        tables_checksum=checksum(packed) if tables else "",
    )
    return StoredModel(fitted.text, info, packed), booster
