import re

import pytest
from support.paths import EXAMPLES

from gbdtbots.features.locating import cells_of_columns
from gbdtbots.loading.discovery import load_game
from gbdtbots.models.places import CONTEXT
from gbdtbots.models.reasons import Column, Teller
from gbdtbots.models.units import value_text
from gbdtbots.notation.lines import follow

GAMES = {"gems": "deal0 deal10 deal15 deal20 deal30 deal35 takeUGR", "ultimate_tictactoe": "d4 a1 b2"}


def told(name):
    """Every column of the position, as if each added 1 for Orange, who is to move."""
    game = load_game(str(EXAMPLES / f"{name}.py"))
    state = follow(game, GAMES[name].split())[0]
    columns = [
        Column(feature.name, feature.description, value_text(feature, code), 1)
        for feature, code in zip(
            game.position_columns, game.position_features(state)[:, 0].tolist(), strict=True
        )
    ]
    return Teller(game, state, ["Blue", "Orange"], cells_of_columns(game, state)).tell(
        len(columns), 0, columns, CONTEXT
    )


@pytest.mark.parametrize("name", GAMES)
def test_every_column_is_told_by_the_seats_names_and_without_codes(name):
    found = told(name)
    assert sum(reason.contribution for reason in found.reasons) + found.rest == found.output
    jargon = re.compile(r"mover|opponent|_|seat\.|\b(colour|region|cell) \d|-1 ", re.IGNORECASE)
    assert [reason.text for reason in found.reasons if jargon.search(reason.text)] == []


def test_a_fields_reason_points_at_the_real_seats_entry():
    reasons = {reason.feature: reason for reason in told("gems").reasons}
    theirs = reasons["gems_next1_3"]
    assert (theirs.text, theirs.value, theirs.key) == ("Gems in hand of Blue, red", "1", "gems/0/3")
    assert (reasons["market/2"].text, reasons["market/2"].value) == ("Cards on offer: card 3", "")


def test_a_regions_cells_are_one_reason():
    regions = [reason for reason in told("ultimate_tictactoe").reasons if reason.cells]
    assert [len(reason.cells) for reason in regions] == [9] * 9
