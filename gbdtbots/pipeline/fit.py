"""Stage three: LightGBM fits both models, and the generation is saved with its dumps."""

import platform
import time
from importlib.metadata import version
from typing import Any

import lightgbm

from gbdtbots import __version__
from gbdtbots.models.bot import columns_of
from gbdtbots.models.devices import Device
from gbdtbots.models.fitting import FitJob, fit
from gbdtbots.pipeline.selection import select_rows
from gbdtbots.pipeline.window import Window
from gbdtbots.progress import Progress
from gbdtbots.seeds import derive_seed
from gbdtbots.store.generations import StoredModel, TrainingInfo
from gbdtbots.store.manifests import checksum
from gbdtbots.store.run import Run
from gbdtbots.store.shards import MODEL_KINDS, ModelKind


def fit_generation(
    run: Run, generation: int, window: Window, device: Device, threads: int, progress: Progress
) -> None:
    models: dict[ModelKind, StoredModel] = {}
    dumps: dict[ModelKind, Any] = {}
    for kind in MODEL_KINDS:
        models[kind], dumps[kind] = _fit_model(run, generation, kind, window, device, threads, progress)
    run.generation(generation).write(models, dumps)


def _fit_model(
    run: Run,
    generation: int,
    kind: ModelKind,
    window: Window,
    device: Device,
    threads: int,
    progress: Progress,
) -> tuple[StoredModel, Any]:
    started = time.perf_counter()
    features = list(columns_of(run.game, kind))
    names = [feature.name for feature in features]
    training, validation = select_rows(window, kind, run.settings, run.seed)
    job = FitJob(
        objective="cross_entropy" if kind == "value" else "softmax",
        columns=names,
        training=training,
        validation=validation,
        settings=getattr(run.settings, kind),
        seed=derive_seed(run.seed, generation, kind),
    )
    label = f"Generation {generation}: {kind} model on {len(training.labels):,} rows"
    with progress.task(label, job.settings.trees, "trees") as advance:
        fitted = fit(job, device.parameters, threads, advance)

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
        device=device.name,
        seconds=time.perf_counter() - started,
        libraries={"gbdtbots": __version__, "python": platform.python_version()}
        | {name: version(name) for name in ("lightgbm", "numpy", "numba")},
    )
    return StoredModel(fitted.text, info), booster.dump_model()
