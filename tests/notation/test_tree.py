import pytest
from hypothesis import given
from hypothesis import strategies as st

from gbdtbots.loading.discovery import load_game
from gbdtbots.notation.lines import BadLineError, read_line, split_line
from gbdtbots.notation.tree import DEEPEST, LONGEST_TEXT, PGN, SGF, Scanner, bare_text, read_tree
from gbdtbots.web.movetext import read_typed

GOMOKU = "mnk:m=15,n=15,k=5"

cells = st.sampled_from(["a1", "b2", "c13", "o15"])
# A line is a list of moves, each with the lines that stand in for it.
lines = st.recursive(
    st.lists(st.tuples(cells, st.just([])), min_size=1, max_size=3),
    lambda inner: st.lists(st.tuples(cells, st.lists(inner, max_size=2)), min_size=1, max_size=3),
    max_leaves=8,
)
gaps = st.sampled_from([" ", ", ", "\n", " {not (this} ", " # nor) this\n", ' [Site "a (b"] '])
noise = st.text("()[]{};\\ \nBa1,#", max_size=30)


def written(line, gap, padding):
    return gap.join(
        " ".join([move, *(f"({padding}{written(other, gap, padding)}{padding})" for other in others)])
        for move, others in line
    )


def as_line(tree):
    line = []
    for part in tree.parts():
        if isinstance(part, str):
            line += [(move, []) for move in part.replace(",", " ").split()]
        else:
            line[-1][1].append(as_line(part))
    return line


def as_sgf(line):
    (move, others), *rest = line
    own = f";B[{move}]C[a ) and a \\] (]{as_sgf(rest) if rest else ''}"
    return "".join(f"({each})" for each in [own, *map(as_sgf, others)]) if others else own


@given(lines, gaps, st.sampled_from(["", " "]))
def test_a_written_tree_is_read_back(line, gap, padding):
    assert as_line(read_tree(written(line, gap, padding))) == line


@given(lines, gaps)
def test_plain_text_and_sgf_give_the_main_line(line, gap):
    game, moves = load_game(GOMOKU), [move for move, _ in line]
    assert split_line(game, written(line, gap, " ")) == moves
    assert [word for word in split_line(game, f"(;FF[4]{as_sgf(line)})") if word != "B"] == moves


@given(st.sampled_from([PGN, SGF]), noise)
def test_scanning_line_by_line_loses_nothing_and_ends_as_scanning_the_whole_does(syntax, text):
    whole, by_line = Scanner(syntax), Scanner(syntax)
    pieces = [piece for line in text.splitlines(keepends=True) for piece, _ in by_line.pieces(line)]
    assert "".join(pieces) == "".join(piece for piece, _ in whole.pieces(text)) == text
    assert (by_line.depth, by_line.unclosed) == (whole.depth, whole.unclosed)


@given(noise)
def test_the_browser_and_the_commands_agree_on_a_main_line_that_both_accept(text):
    game, text = load_game(GOMOKU), f"h8 {text} h9"
    found, _ = read_typed(game, "", text, None)
    try:
        moves = read_line(game, text)[1]
    except BadLineError:
        return
    main, last = [], -1
    for place, move in enumerate(found.moves):
        if move.parent == last:
            main, last = [*main, move.text], place
    assert found.fault or main == [game.move_names[move] for move in moves]


@pytest.mark.parametrize("move", ["x(a)", "(7_7)", "(0_1)-(1_2)", "(c5)"])
def test_brackets_that_may_belong_to_a_move_stay_in_the_main_line(move):
    assert bare_text(f"a1 {move} (b1 {move}) b2").split() == ["a1", move, "b2"]


@pytest.mark.parametrize(("first", "inner"), [("h8 ", "(h9 "), ("(;B[h8]", "(;W[h9]")], ids=["plain", "SGF"])
def test_nesting_is_read_up_to_its_limit_and_refused_past_it(first, inner):
    def nested(depth):
        return first + inner * (depth - first.count("(")) + ")" * depth

    assert "h8" in split_line(load_game(GOMOKU), nested(DEEPEST))
    with pytest.raises(BadLineError, match="deeper than the limit of 10,000"):
        split_line(load_game(GOMOKU), nested(DEEPEST + 1))


def test_the_browser_follows_side_lines_deeper_than_pythons_stack():
    found, _ = read_typed(load_game(GOMOKU), "", "h8 " + "(h9 " * 1500 + ")" * 1500 + " h9", None)
    assert [move.parent for move in found.moves] == [-1] * 1501 + [0]


def test_text_past_the_limit_of_size_is_refused():
    with pytest.raises(BadLineError, match="limit of 131,072 characters"):
        read_line(load_game(GOMOKU), "h8".ljust(LONGEST_TEXT + 1))


def test_a_long_word_of_braces_within_braces_is_no_move():
    with pytest.raises(BadLineError, match="Move 2"):
        read_line(load_game(GOMOKU), "h8 " + "{" * 500 + "}" * 500)
