"""Compiled rules give what Python gives, or hand the move to the interpreter. Plain Python is the judge."""

import runpy
from copy import deepcopy
from random import Random
from textwrap import dedent, indent

import numpy as np
import pytest
from numba.core.errors import NumbaError
from support import programs

from gbdtbots import GbdtbotsError
from gbdtbots.loading.adapters.rules import loops, scratch
from gbdtbots.loading.adapters.rules.compiling import CompiledLoops
from gbdtbots.loading.adapters.rules.layout import Layout
from gbdtbots.loading.discovery import load_game
from gbdtbots.notation.lines import follow

HEAD = f"""
import copy, math
from gbdtbots.game import Rules

RAGGED = [[1], [2, 3], [4, 5, 6]]
RAYS = [[(1, 2)], [], [(3, 4), (5, 6)]]

def bump(items):
    items[1] += 1

class Programs(Rules):
    def start(self):
        vars(self).update({programs.FIELDS})

    def legal_moves(self):
        return [0]

    def refill(self):
        self.a = [self.x, 5, 6]

    def each(self):
        for index in range(3):
            yield self.a[index]
"""
POSITIONS = 150
GENERATED = range(12)

STAY_COMPILED = [
    "self.rows[0], self.rows[1] = self.rows[1], self.rows[0]",
    "self.a, self.b, self.rows = self.b, self.a, self.rows[::-1]",
    "old = list(self.a)\nself.refill()\nself.b = old",
    "p, q = self.a, self.b\nself.x = len(p + q) + (p * 2)[4] + (p == q) + (p[:1] < q[:1])",
    "rows = self.rows[:]\nrows[0][0] = 7\ndeep = copy.deepcopy(self.rows)\ndeep[1][0] = 8",
    "self.x = int(64 * 2 ** -self.y) + ~(self.x > 0) + (self.y >> 64) + (-3) ** (self.x % 5)",
    "self.x = round(100 * round(self.x * 0.005 + 2.675, 2)) + round(self.y / 2)",
    "for row in range(len(self.rows)):\n    self.rows[row] = [self.x] * 3",
    "made = []\nfor v in range(40):\n    made.append([v, self.x])\nself.y = made.pop()[0] + len(made)",
    "trial = copy.copy(self)\ntrial.refill()\nself.b = trial.a[:]\nself.x = self.a.index(max(self.a))",
    "for index in reversed(range(3)):\n    self.a[index] = self.a[index - 1]",
    "p = self.a[:self.x % 2]\nself.y = 1 if p else 2\nself.x = (self.b in self.rows) + (0.5 in range(3))",
]
MAY_BE_INTERPRETED = [
    "old = self.a\nself.a = [1, 2, 3]\nself.x = old[0]",
    "old = self.a\nself.refill()\nself.x = old[1]",
    "new = [1, 2, 3]\nself.a = new\nnew[0] = 9",
    "self.rows = [[0] * 3] * 2\nself.rows[0][0] = 1\nself.rows[1] = self.rows[1][:]",
    "rows = self.rows\nrows[0], rows[1] = rows[1], rows[0]",
    "self.x = (self.x << 62) * 4 // 2**61 % 1000",
    "self.x = int(8 * 2 ** self.y)",
    "if self.x > 0:\n    late = 1\nself.y = late",
    "later = (v for v in self.a)\nself.x = sum(later) + sum(later)",
    "for v in self.each():\n    self.a[2] += v",
    "flags = [False] * 2\nflags[0] = self.x\nself.y = flags[0]",
    "halves = [0]\nhalves[0] = self.y / 2\nself.x = int(2 * halves[0])",
    "self.x = sum(RAGGED[self.y - 2]) + (self.a == (0, 0, 0))",
    "p = self.a\np += [1]\nself.a = p[1:]",
]


class Compiled:
    """All these bodies in one class. A move's number chooses among them."""

    def __init__(self, folder, bodies):
        methods = [f"def body{n}(self):\n{indent(body, '    ')}\n" for n, body in enumerate(bodies)]
        choices = "".join(f"    if move == {n}:\n        self.body{n}()\n" for n in range(len(bodies)))
        (path := folder / "programs.py").write_text(
            HEAD + indent("\n".join([*methods, f"def play(self, move):\n{choices}"]), "    ")
        )
        self.bodies, self.layout = bodies, Layout(runpy.run_path(str(path))["Programs"]())
        self.play = CompiledLoops(self.layout, [loops.play_moves]).functions[loops.play_moves]

    def arguments(self, position, move):
        words = self.layout.words_of(self.layout.state_of(position))
        memory, child = np.empty(self.layout.record.itemsize // 8, np.int64), np.zeros_like(words)
        record, moves = memory.view(self.layout.record)[0], np.array([self.layout.encode((move,))], np.int32)
        return record, memory, words, words.view(np.uint8), moves, child, child.view(np.uint8)

    def share_finished(self, move, positions=POSITIONS):
        """Of random positions, those that compiled code played itself. Each is compared with Python."""
        random, finished = Random(move), 0
        for _ in range(positions):
            position, before = deepcopy(self.layout.start), programs.fields(random)
            vars(position).update(deepcopy(before))
            arguments = self.arguments(position, move)
            try:
                self.play(*arguments)
            except NumbaError as error:
                pytest.fail(str(error)[:2000])
            except Exception:
                continue
            position.play(move)
            child = self.layout.position_of(arguments[-2].view(self.layout.state)[0])
            got, wanted = ({name: getattr(each, name) for name in before} for each in (child, position))
            assert got == wanted, f"\n{self.bodies[move]}\nfrom {before}"
            self.layout.state_of(position)  # which refuses one list in two places
            finished += 1
        return finished / positions


def test_generated_programs_give_pythons_result_whenever_compiled_code_finishes(tmp_path):
    compiled = Compiled(tmp_path, [programs.program(seed) for seed in GENERATED])
    assert np.mean([compiled.share_finished(move) for move in range(len(GENERATED))]) > 0.4


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    return Compiled(tmp_path_factory.mktemp("written"), STAY_COMPILED + MAY_BE_INTERPRETED)


@pytest.mark.parametrize("body", STAY_COMPILED + MAY_BE_INTERPRETED)
def test_where_numba_differs_python_decides(written, body):
    share = written.share_finished(written.bodies.index(body))
    assert share > 0.8 or body in MAY_BE_INTERPRETED


RARE = """
from gbdtbots.game import Rules

class Rare(Rules):
    def start(self):
        self.pits, self.spare, self.nines = [1, 2], [0, 0], 0

    def legal_moves(self):
        return range(1000)

    def play(self, move):
        if move == 999 and self.nines == 1:
            LINE
        self.nines += move == 999
        if move < 300:
            self.tie()
        self.turn = 1 - self.turn
"""


def rare(tmp_path, line):
    (path := tmp_path / "rare.py").write_text(RARE.replace("LINE", line))
    return str(path)


def test_the_interpreter_finishes_a_move_that_compiled_code_cannot_and_says_so_once(tmp_path, capsys):
    game = load_game(rare(tmp_path, "old = self.pits; self.pits = [7, 8]; self.spare = [old[0], 3**50 % 10]"))
    for _ in range(2):
        assert "spare: [1, 9]" in game.text_board(follow(game, ["999", "999"])[0])
    assert capsys.readouterr().err.count("rare.py, line 13") == 1


@pytest.mark.parametrize(
    ("line", "told"),
    [
        ("while self.nines: self.pits[0] ^= 1", "without ending"),
        ("for _ in range(10**15): self.pits[0] ^= 1", "without ending"),
        ("self.play(move)", "RecursionError"),
        ("self.pits += [5]", "keeps its length"),
        ("self.pits[0] = move**7", r"2\*\*63"),
        ("self.pits[0] = move / 2", "must stay a whole number"),
        ("self.spare = self.pits", "holds too"),
    ],
)
def test_a_fault_on_a_rare_line_is_named_with_that_line(tmp_path, line, told):
    with pytest.raises(GbdtbotsError, match=told) as fault:
        follow(load_game(rare(tmp_path, line)), ["999", "999"])
    assert "rare.py, line 13" in str(fault.value)
    assert line in str(fault.value)


def test_a_notation_that_reads_the_position_only_in_a_comprehension_follows_it(tmp_path):
    notation = """
        def notation(self, move):
            return "".join([f"{move}x{self.nines}" for _ in "."])
    """
    (path := tmp_path / "rare.py").write_text(RARE.replace("LINE", "pass") + indent(dedent(notation), "    "))
    game = load_game(str(path))
    assert "nines: 2" in game.text_board(follow(game, ["999x0", "999x1"])[0])


GROWING = """
first, second, seen = [], [], set()
for number in range(SIZE + self.x % 2):
    first.append(number)
    second.append(-2 * number)
    seen.add(number % 50)
self.x, self.y = sum(first) - sum(second), sum(seen)
"""


def test_lists_stay_whole_as_they_grow_and_past_the_end_of_the_scratch_block(tmp_path):
    sizes = 40, 900, scratch.BLOCK_BYTES // 8
    compiled = Compiled(tmp_path, [GROWING.replace("SIZE", str(size)) for size in sizes])
    assert [compiled.share_finished(move, positions=3) for move in (0, 1, 2, 0)] == [1, 1, 1, 1]


def test_rows_of_different_lengths_are_read_from_either_end_and_no_further(tmp_path):
    within = "self.x = sum(RAGGED[self.y % 6 - 3]) + sum(p * q for p, q in RAYS[self.x % 6 - 3])"
    compiled = Compiled(tmp_path, [within, "self.x = len(RAGGED[3 if self.x > 0 else -4])"])
    assert [compiled.share_finished(move, positions=40) for move in range(2)] == [1, 0]
