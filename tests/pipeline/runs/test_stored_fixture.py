"""A run written in format version 1. Never make it again: change the code until it opens."""

import hashlib
import json
import shutil
from pathlib import Path

import lightgbm
import numpy as np
import pandas as pd
import pytest
from pipeline.runs.run_support import RUN, TRAIN, contents, info, record

FIXTURE = Path(__file__).parent / "fixture" / RUN


@pytest.fixture
def old_run(folder):
    """Generation 2 is finished. Generation 3 was stopped with one of its batch's two chunks played."""
    return shutil.copytree(FIXTURE, folder)


def test_the_fixture_is_unchanged():
    digest = hashlib.sha256(repr(sorted(contents(FIXTURE).items())).encode()).hexdigest()
    assert digest == "d8360e6e454212b1ffbd7eb75d894c2533f20afdaeaf17a1bae6d90e1defcf80"


def test_the_stored_run_opens_and_plays(cli, old_run):
    rows = json.loads(cli("status", "tictactoe", "gbdt", "--json").out)
    assert [(row["generation"], row["champion"]) for row in rows] == [(1, False), (2, True)]
    cli("inspect", "tictactoe", "gbdt-2")
    analysis = cli("analyze", "tictactoe", "gbdt-best", "--moves=a1 b1 a2 b2", "--simulations=100", "--json")
    assert json.loads(analysis.out)["best_move"] == "a3"


def test_the_stored_run_resumes_and_keeps_its_replays_and_models(cli, old_run):
    assert "1 of 2 chunks already played" in cli(*TRAIN, 3, "--workers=1", "--device=cpu").err
    assert (info(old_run, 3)["batches"], info(old_run, 3)["games"]) == ([1, 2], 16)
    assert record(old_run, "gate_000003.json")["opponent"] == 2
    now = contents(old_run)
    for name, content in contents(FIXTURE).items():
        assert now[name] == content or not ("replays_" in name or name.startswith("models"))


def test_other_programs_read_the_stored_files():
    batch = FIXTURE / "self_play/batch_000001"
    games = pd.read_json(batch / "replays_0001of0002.jsonl.gz", lines=True)
    meta, features = (
        np.load(batch / f"value_{part}_samples_0001of0002.npy") for part in ("meta", "features")
    )
    assert [games.seats[row["game"]][row["ply"]] for row in meta] == meta["seat"].tolist()
    model = lightgbm.Booster(model_file=FIXTURE / "models/generation_000002/value_model_000002.txt")
    assert model.predict(features).shape == meta.shape
