import runpy

import pytest
from support.paths import ROOT, SAMPLE_GAMES

from gbdtbots.errors import UsageError
from gbdtbots.loading.discovery import load_game
from gbdtbots.settings.schema import Settings
from gbdtbots.settings.species import load_species, read_overrides, species_names

DOCS = ROOT / "docs"


def test_the_table_of_settings_is_current():
    page = (DOCS / "species.md").read_text(encoding="utf-8")
    updated = runpy.run_path(str(DOCS / "update_settings.py"))["updated"]
    assert page == updated(page), "run: python docs/update_settings.py"
    assert [key for key in Settings().keys() if f"| `{key}` |" not in page] == []  # noqa: SIM118


@pytest.mark.parametrize("name", species_names())
def test_every_built_in_species_loads_and_is_in_the_docs(name):
    assert load_species(name).description
    assert f"| `{name}` |" in (DOCS / "species.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("random,rollout", ("random", "rollout")),
        ("Random, rollout", ("random", "rollout")),
        ("random rollout random", ("random", "rollout")),
        ("[random,rollout]", ("random", "rollout")),
        ('["random", "rollout"]', ("random", "rollout")),
        ("rollout", ("rollout",)),
        ("none", ()),
        ("", ()),
        ("[]", ()),
    ],
)
def test_a_list_is_read_as_people_type_it(typed, expected):
    settings = Settings.from_keys(read_overrides([f"arena.baselines={typed}"]), "")
    assert settings.arena.baselines == expected


def test_a_wrong_entry_of_a_list_is_named():
    with pytest.raises(UsageError, match=r"q\.baselines to 'rolout'.*'rollout'"):
        Settings.from_keys(read_overrides(["q.baselines=random,rolout"]), "")


def test_a_file_outranks_its_base_and_a_games_table_the_rest(tmp_path):
    path = tmp_path / "mine.toml"
    path.write_text(
        'extends = "gbdt_q"\nq.steps = 2\nq.discount = 0.5\narena.games = 7\n'
        "[interpreted]\nq.steps = 3\nq.discount = 0.25\n[games.Scored_Relay]\nq.steps = 5\n"
    )
    species = load_species(str(path))
    compiled = species.settings(load_game("tictactoe"))
    relay = species.settings(load_game(str(SAMPLE_GAMES / "scored_relay.py")))
    assert (compiled.q.enabled, compiled.q.steps, compiled.q.discount) == (True, 2, 0.5)
    assert (relay.q.steps, relay.q.discount, relay.arena.games) == (5, 0.25, 7)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[games.quoridor]\nq.epsilom = 1", "Did you mean 'q.epsilon'"),
        ("[q]\nepsilon = 2", "Cannot set q.epsilon to 2"),
        ("games = 100", "under \\[self_play\\]"),
        ('extends = "mine.toml"', "extends itself"),
        ("[q]\nsteps =\N{NO-BREAK SPACE}3", r"line 2.*steps =\\xa03"),
        ("[q", "A species file is TOML"),
    ],
)
def test_a_faulty_file_is_refused_with_its_cause(tmp_path, text, message):
    (tmp_path / "mine.toml").write_text(text, encoding="utf-8")
    with pytest.raises(UsageError, match=message):
        load_species(str(tmp_path / "mine.toml")).settings(load_game("tictactoe"))
