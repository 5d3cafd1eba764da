import pytest

from gbdtbots.models.wording import from_name, in_words, with_sides


@pytest.mark.parametrize(
    ("description", "value", "told"),
    [
        ("Whether it blocks (1 is yes).", "1", ("Whether it blocks", "yes")),
        ("Free cells.", "-0.1541 to 10.126", ("Free cells", "-0.15 to 10.1")),
        ("The kind of move (0 pawn, 1 wall across, 2 wall along)", "1", ("The kind of move", "wall across")),
        ("The disc (1 the mover's, -1 the opponent's)", "-1", ("The disc", "the opponent's")),
        ("Who leads. 0 is the mover, 1 the next seat, and -1 nobody.", "-1", ("Who leads", "nobody")),
        ("Its region, with one number for those that are alike.", "2", ("Its region", "")),
        (
            "Threats on rows 1, 3 and 5, which suit one side",
            "3",
            ("Threats on rows 1, 3 and 5, which suit one side", "3"),
        ),
    ],
)
def test_a_code_is_told_by_what_it_stands_for(description, value, told):
    assert in_words(description, value) == told


def test_each_number_names_its_side():
    names = ["Blue", "Orange", "Green"]
    assert with_sides("The mover blocks the opponent", names[:2], 1) == "Orange blocks Blue"
    assert with_sides("Gems of the next seat and the seat 2 turns on", names, 2) == "Gems of Blue and Orange"
    assert with_sides(from_name("their_seeds"), names[:2], 0) == "Orange's seeds"
    assert with_sides(from_name("after_free_cells"), names, 2) == "After the move: free cells, for Green"
