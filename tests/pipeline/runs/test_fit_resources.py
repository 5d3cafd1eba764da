import ctypes
import os
import shutil

import lightgbm
import numpy as np
import pytest
from pipeline.runs.run_support import ALONE, PATIENCE, ROOT, RUN, TRAIN, differences, info, results

from gbdtbots.models import fitting, memory
from gbdtbots.models.fitting import DATASET_PARAMETERS
from gbdtbots.models.training_set import ShardRows, TrainingSet
from gbdtbots.pipeline import fit
from gbdtbots.settings.schema import ModelSettings

PR_CAPBSET_DROP, CAP_DAC_OVERRIDE = 24, 1


def obey_permissions():
    """They do not bind root until it gives up this capability."""
    if os.getuid() == 0:
        assert ctypes.CDLL(None).prctl(PR_CAPBSET_DROP, CAP_DAC_OVERRIDE, 0, 0, 0) == 0


def streamed_job(folder):
    rng = np.random.default_rng(0)
    features = rng.integers(0, [2, 7, 40, 200] * 3, (30_000, 12), np.uint8)
    labels = ((features[:, 1] * 20.0 + features[:, 3] + rng.integers(60, size=30_000)) / 400).astype(
        np.float32
    )
    parts = []
    for number, shard in enumerate(np.split(features, 3)):
        np.save(folder / f"{number}.npy", shard)
        parts.append(ShardRows(folder / f"{number}.npy", np.arange(0, 10_000, 2, dtype=np.uint32), 12))
    rows = TrainingSet(parts, labels[::2].copy())
    settings = ModelSettings(trees=5, feature_fraction=1)
    return fitting.FitJob("cross_entropy", [f"c{n}" for n in range(12)], rows, rows, settings, 0), features[
        ::2
    ]


def test_streamed_shards_fit_the_same_trees_as_one_matrix(tmp_path):
    job, features = streamed_job(tmp_path)
    streamed = lightgbm.Booster(model_str=fitting.fit(job, {}, 1, lambda trees: None).text)
    parameters = DATASET_PARAMETERS | fitting._parameters(job, 1)
    whole = lightgbm.train(parameters, lightgbm.Dataset(features, job.training.labels), 5)
    np.testing.assert_allclose(streamed.predict(features), whole.predict(features), atol=1e-9)


def test_a_fit_gives_the_same_text_on_any_number_of_threads(tmp_path, monkeypatch):
    monkeypatch.setattr(fitting, "VALUES_PER_THREAD", 1)
    job, _ = streamed_job(tmp_path)
    assert len({fitting.fit(job, {}, threads, lambda trees: None).text for threads in (1, 3)}) == 1


@pytest.mark.parametrize(
    ("kind", "setting", "lower"), [("value", "window.max_games", 4), ("policy", "policy.max_positions", 200)]
)
def test_a_window_too_large_is_refused_and_the_named_setting_mends_it(
    cli, trained, monkeypatch, kind, setting, lower
):
    fitted, models = info(trained, 3, kind), results(trained / "models")
    needed = memory.fit_bytes(fitted["training_rows"] + fitted["validation_rows"], len(fitted["features"]))
    monkeypatch.setattr(fit, "spare_bytes", lambda: needed - 1)
    said = cli(*TRAIN, 3, *ALONE, "--force", status=1).err
    assert f"too large for this machine: the {kind} model" in said
    assert f"Lower {setting}" in said
    assert results(trained / "models") == models
    cli(*TRAIN, 3, *ALONE, "--force", f"--set={setting}={lower}")


def test_a_containers_limit_counts_as_the_machines_memory(tmp_path, monkeypatch):
    monkeypatch.setattr(memory, "CONTAINER_LIMITS", [tmp_path / "memory.max"])
    (tmp_path / "memory.max").write_text("max\n")
    assert memory.spare_bytes() > 0
    (tmp_path / "memory.max").write_text("1000000\n")
    assert memory.spare_bytes() == 0


def test_a_read_only_install_with_a_read_only_home_trains(launch, unbroken, tmp_path):
    install, home, data = (tmp_path / name for name in ("install", "home", "data"))
    for package in ("gbdtbots", "environments", "species"):
        shutil.copytree(ROOT / package, install / package, ignore=shutil.ignore_patterns("__pycache__"))
    home.mkdir()
    for path in (home, install, *install.rglob("*")):
        path.chmod(0o555)
    before = sorted(install.rglob("*"))
    env = {"HOME": str(home), "XDG_CACHE_HOME": "", "NUMBA_CACHE_DIR": "", "PYTHONPATH": str(install)}
    env["NUMBA_OPT"] = "0"  # nothing can be cached, so compile quickly
    process = launch(*TRAIN, 2, *ALONE, "--data-dir", data, env=env, cwd=home, preexec_fn=obey_permissions)
    said = process.communicate(timeout=2 * PATIENCE)[1]
    assert process.returncode == 0, said
    assert "Warning" not in said
    assert sorted(install.rglob("*")) == before
    assert not list(home.iterdir())
    second = "models/generation_000002"
    assert not differences(results(data / RUN / second), results(unbroken / second))
