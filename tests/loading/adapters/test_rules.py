"""`Rules`: what a newcomer may write, and what they are told when it cannot work."""

from pathlib import Path
from random import Random
from textwrap import dedent, indent

import numpy as np
import pytest
from support.paths import EXAMPLES

from gbdtbots import GbdtbotsError
from gbdtbots.game import CHANCE, OVER
from gbdtbots.loading.checker import check_game
from gbdtbots.loading.discovery import load_game
from gbdtbots.notation.lines import follow, legal_texts


def write(tmp_path, body, above=""):
    path = tmp_path / "mine.py"
    head = f"from gbdtbots.game import *\n{dedent(above)}\nclass Mine(Rules):\n"
    path.write_text(head + indent(dedent(body), "    "))
    return str(path)


@pytest.mark.parametrize(
    ("name", "theirs", "spelled"),
    [
        ("hex:size=7", "hex(board_size=7)", str),
        ("hex", "hex", str),
        ("othello", "othello", str),
        # OpenSpiel's first player starts on the top rows, and a star marks a capture.
        (
            "breakthrough",
            "breakthrough",
            lambda text: text.translate(str.maketrans("12345678", "87654321", "*")),
        ),
        (str(EXAMPLES / "connect_four_rules.py"), "connect_four", lambda text: str(int(text[1:]) + 1)),
    ],
)
def test_a_game_of_rules_alone_plays_move_for_move_as_openspiels(name, theirs, spelled):
    rules, game, random = pytest.importorskip("pyspiel").load_game(theirs), load_game(name), Random(0)
    for _ in range(40):
        ours, state = game.start(1), rules.new_initial_state()
        while not state.is_terminal():
            actions = {spelled(state.action_to_string(action)): action for action in state.legal_actions()}
            legal = legal_texts(game, ours)
            assert (game.movers(ours)[0], sorted(legal)) == (state.current_player(), sorted(actions))
            text = random.choice(sorted(legal))
            ours = game.apply(ours, np.array([legal[text]], np.int32))
            state.apply_action(actions[text])
        assert (game.movers(ours)[0], game.returns(ours)[0].tolist()) == (OVER, state.returns())


KALAH = """
    def __init__(self, seeds=4):
        self.seeds = seeds

    def start(self):
        self.pits = ([self.seeds] * 6 + [0]) * 2

    @property
    def first(self):
        return 7 * self.turn

    def legal_moves(self):
        moves = []
        for pit in range(self.first, self.first + 6):
            if self.pits[pit]:
                moves.append(pit)
        return moves

    def play(self, pit):
        seeds, self.pits[pit] = self.pits[pit], 0
        while seeds:
            if (pit := NEXT[self.turn][pit]) >= 0:
                self.pits[pit] += 1
                seeds -= 1
        capture(self, pit)
        if not any(self.pits[0:6]) or sum(self.pits[7:13]) == 0:
            lead = sum(self.pits[:7]) - sum(seeds for seeds in self.pits[7:])
            self.finish([sign(lead), -sign(lead)])
        elif pit not in STORES:
            self.turn = 1 - self.turn

    def features(self, seat):
        return {"lead": self.pits[STORES[seat]] - self.pits[STORES[1 - seat]], "share": self.pits[6] / 48}
"""
KALAH_HELPERS = """
    STORES = [6, 13]
    NEXT = [[(pit + 1 + ((pit + 1) % 14 == STORES[1 - seat])) % 14 for pit in range(14)] for seat in range(2)]

    def sign(number, scale=1):
        return scale * ((number > 0) - (number < 0))

    def capture(game, pit):
        if game.first <= pit < game.first + 6 and game.pits[pit] == 1 and game.pits[12 - pit]:
            game.pits[STORES[game.turn]] += 1 + game.pits[12 - pit]
            game.pits[pit] = game.pits[12 - pit] = 0
"""


@pytest.mark.parametrize("compiled", [True, False])
def test_kalah_with_helpers_tables_and_extra_turns_plays_as_openspiels(tmp_path, compiled):
    mancala = pytest.importorskip("pyspiel").load_game("mancala")
    game, random = load_game(write(tmp_path, f"\n    compiled = {compiled}{KALAH}", KALAH_HELPERS)), Random(0)
    assert game.compiled is compiled
    for _ in range(30):
        ours, theirs = game.start(1), mancala.new_initial_state()
        while not theirs.is_terminal():
            legal = legal_texts(game, ours)
            assert sorted(int(text) + 1 for text in legal) == sorted(theirs.legal_actions())
            text = random.choice(list(legal))
            ours = game.apply(ours, np.array([legal[text]], np.int32))
            theirs.apply_action(int(text) + 1)
        assert game.returns(ours)[0].tolist() == theirs.returns()
    assert check_game(game, games=3).ok


def test_the_switch_changes_no_feature_and_parameters_reach_the_rules(tmp_path):
    compiled = load_game(write(tmp_path, KALAH, KALAH_HELPERS))
    small = load_game(f"{tmp_path / 'mine.py'}:seeds=3")
    plain = load_game(write(tmp_path, f"\n    compiled = False{KALAH}", KALAH_HELPERS))
    assert (compiled.position_columns, compiled.move_columns) == (plain.position_columns, plain.move_columns)
    assert (small.name, small.text_board(small.start(1)).count("3")) == ("mine:seeds=3", 12)
    state = follow(compiled, ["2", "5"])[0]
    lead = [column.name for column in compiled.position_columns].index("lead")
    assert compiled.position_columns[lead].threshold(compiled.position_features(state)[lead, 0]) == -2


def test_dice_three_seats_and_a_list_by_seat(tmp_path):
    race = """
        seats = 3

        def start(self):
            self.squares = [0, 0, 0]
            self.roller = 0

        def legal_moves(self):
            return range(1, 4) if self.turn == CHANCE else [STEP, ROLL]

        def probability(self, move):
            return move

        def play(self, move):
            if self.turn != CHANCE and move == ROLL:
                self.roller, self.turn = self.turn, CHANCE
                return
            seat = self.roller if self.turn == CHANCE else self.turn
            self.squares[seat] += move if self.turn == CHANCE else 2
            self.turn = (seat + 1) % self.seats
            if self.squares[seat] >= 4:
                self.win(seat)

        def notation(self, move):
            return str(move) if self.turn == CHANCE else ("step", "roll")[move]
    """
    game = load_game(write(tmp_path, race, "STEP, ROLL = 0, 1"))
    rolling = follow(game, ["step", "roll"])[0]
    assert (game.has_chance, game.movers(rolling)[0]) == (True, CHANCE)
    assert game.chance_weights(rolling, game.legal_moves(rolling)).tolist() == [1, 2, 3]
    state = follow(game, ["step", "roll", "3"])[0]
    seen = {
        c.name: c.threshold(code)
        for c, code in zip(game.position_columns, game.position_features(state)[:, 0].tolist(), strict=True)
    }
    assert [seen[f"squares_{who}"] for who in ("own", "next1", "next2")] == [0, 2, 3]
    assert game.returns(follow(game, ["step", "step", "step", "step"])[0]).tolist() == [[1, -0.5, -0.5]]
    assert check_game(game, games=3).ok


STICKS = """
    def start(self):
        self.left = 9
        self.taken = [0, 0]

    def legal_moves(self):
        return [take for take in (1, 2) if take <= self.left]

    def play(self, move):
        self.left -= move
        if self.left == 0:
            self.win(self.turn)
        self.turn = 1 - self.turn
"""


@pytest.mark.parametrize(
    ("line", "told"),
    [
        ("worth = {1: 5, 2: 7}[move]", "list that is indexed"),
        ("self.left -= random.randint(0, 0)", "CHANCE"),
        ("self.last = move", "Set it in start"),
        ("self.taken.append(move)", "keeps its length"),
        ("self.left -= lenght(self.taken)", "nothing called lenght"),
        ("word = 'one' if move == 1 else 2", "one kind"),
        ("self.taken[move / 2] = 1", "divide with //"),
        ("most = max([1, 2], key=abs)", "keeps the best"),
        ("return [copy.copy(self)]", "stays in the function"),
        ("Mine.seats = 2", "set it in start"),
        ("self.left -= {'a': 0}.get('a')", "list that is indexed"),
        ("first, *others = self.taken", "Take a slice"),
        ("self.left -= self.takn[0]", "no self.takn"),
        ("self.win(-1)", "counted from 0"),
        ("self.play(move)", "RecursionError"),
        ("self.taken[move] += 1", "IndexError"),
        ("self.taken[0] = 4 // self.left", "ZeroDivisionError"),
    ],
)
def test_a_faulty_line_is_named_with_what_to_write_instead(tmp_path, cli, line, told):
    path = write(tmp_path, STICKS.replace("-= move\n", f"-= move\n        {line}\n"), "import copy, random")
    number = Path(path).read_text().split("\n").index(f"        {line}") + 1
    message = cli("check", path, status=1).err
    assert f"{path}, line {number}" in message
    assert line in message
    assert told in message
    assert len(message.splitlines()) <= (6 if told != "RecursionError" else 10)


@pytest.mark.parametrize(
    ("old", "new", "told"),
    [
        ("[take for take in (1, 2) if take <= self.left]", "['one', 'two']", "Number the moves"),
        ("take <= self.left", "take < self.left", "legal_moves is empty"),
        ("self.taken = [0, 0]", "self.winner = None", "Write -1"),
        ("self.turn = 1 - self.turn", "self.turn += 1", "must be a seat"),
        ("self.left -= move", "self.left -= move; self.taken[0] = move / 2", "must stay a whole number"),
        ("self.win(self.turn)", "self.finish([5, -5])", "outside return_range"),
        ("self.left = 9", "self.left = 9; self.grid = Grid(3, 3)", "too late to set the grid"),
        ("def play(", "def apply(", "lacks play"),
    ],
)
def test_a_misuse_is_refused_with_its_cause(tmp_path, old, new, told):
    with pytest.raises(GbdtbotsError, match=told):
        load_game(write(tmp_path, STICKS.replace(old, new)))


@pytest.mark.parametrize(("line", "helps"), [("worth = {1: 5}", True), ("self.last = move", False)])
def test_the_interpreter_is_offered_only_where_it_would_run_the_game(tmp_path, line, helps):
    with pytest.raises(GbdtbotsError) as refusal:
        load_game(write(tmp_path, STICKS.replace("self.left -= move", f"self.left -= move; {line}")))
    assert ("compiled = False" in str(refusal.value)) == helps


def test_a_slice_is_a_copy_and_a_list_may_be_assigned_as_in_python(tmp_path):
    swap = "old = self.taken[:]; self.taken = [old[1] + move, old[0]]; self.left -= move"
    game = load_game(write(tmp_path, STICKS.replace("self.left -= move", swap)))
    assert "taken: [2, 1]" in game.text_board(follow(game, ["1", "2"])[0])


def test_a_turn_that_is_never_passed_on_is_a_warning(tmp_path):
    game = load_game(write(tmp_path, STICKS.replace("self.turn = 1 - self.turn", "pass")))
    assert "Seat 1 never got to move" in str(check_game(game, games=2).warnings[0])


def test_the_interpreter_can_print(tmp_path, cli):
    body = "\n    compiled = False" + STICKS.replace(
        "self.left -= move", "self.left -= move; print(vars(self))"
    )
    assert "'left': 8" in cli("check", write(tmp_path, body), "--games", "1").err


def test_new_writes_working_rules(tmp_path, cli):
    cli("new", tmp_path / "lines", "--compiled")
    game = load_game(str(tmp_path / "lines.py"))
    report = check_game(game, games=3)
    assert (game.compiled, game.symmetries, report.problems, report.warnings) == (True, 8, (), ())
