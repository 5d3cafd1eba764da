"""What an author declares is honoured or refused, and what the prober proposes survives rare rules."""

import json

import pytest
from support.games import write_game

import gbdtbots
from gbdtbots import GbdtbotsError
from gbdtbots.loading.discovery import load_game
from gbdtbots.notation.lines import follow

EDGE = """
class Edge(Rules):
    grid = Grid({size}, {size})
    {more}

    def legal_moves(self):
        return [cell for cell in range({size} ** 2) if self.cells[cell] == EMPTY]

    def play(self, cell):
        self.cells[cell] = self.turn + 1
        if all(self.cells[place] == self.turn + 1 for place in {line}):
            self.win(self.turn)
        elif self.cells.count(EMPTY) == {size} ** 2 - 16:
            self.tie()
        self.turn = 1 - self.turn
"""
SHOP = """
class Ware(NamedTuple):
    name: str
    colour: int
    cost: tuple

WARES = [Ware("hat", 0, (1, 2, 0)), Ware("cup", 2, (0, 0, 3))]

class Shop(Rules):
    compiled = False
    {more}

    def start(self):
        self.coins = [[0, 0, 0], [0, 0, 0]]
        self.king = [3, 4]
        self.offer = 0

    def legal_moves(self):
        return [0, 1, 2]

    def play(self, move):
        self.coins[self.turn][move] += 1
        self.offer = move % 2
        if self.coins[self.turn][move] == 3:
            self.win(self.turn)
        self.turn = 1 - self.turn

    def features(self, seat):
        return {{"sum < 2": sum(self.coins[seat]) < 2, "sum > 2": sum(self.coins[seat]) > 2, "last": 7}}
"""
DECLARED = """fields = {
        "coins": Field(per=("seat", "colour"), means="Coins in hand."),
        "king": Field(per="coordinate"),
        "offer": Field(holds=Cards(WARES, cost=Field(per="colour"), colour=Field(holds="colour"))),
        "last": Field(means="Always seven."),
    }"""
STREAK = """
class Streak(Rules):
    def start(self):
        self.plies = self.run = 0

    def legal_moves(self):
        return [0, 1] if self.turn < 0 else list(range(2, 12))

    def play(self, move):
        if self.turn < 0:
            self.win(move)
            return
        self.plies += 1
        self.run = self.run + 1 if move == 7 else 0
        self.turn = {dice} if self.run == 6 else 1 - self.turn
        if self.plies == 7:
            self.tie()
"""


def described(cli, path):
    return json.loads(cli("check", path, "--games=2", "--json").out)["description"]


def numbers_after(game, moves):
    codes = game.position_features(follow(game, moves.split())[0])[:, 0].tolist()
    return {
        column.name: code - column.offset for column, code in zip(game.position_columns, codes, strict=True)
    }


@pytest.mark.parametrize(
    ("size", "line", "names"),
    [(5, "range(5)", ["left_right"]), (6, "range(5, 36, 6)", ["top_bottom"]), (6, "range(5)", [])],
)
def test_a_rule_that_uniform_play_misses_still_limits_the_symmetries(cli, tmp_path, size, line, names):
    found = described(cli, write_game(tmp_path, EDGE.format(size=size, line=line, more="")))
    assert (found["symmetries"], found["symmetry_names"]) == (1 + len(names), names)


def test_declared_symmetries_are_taken_or_refused_with_the_moves_that_break_them(tmp_path):
    def load(symmetries):
        return load_game(write_game(tmp_path, EDGE.format(size=5, line="range(5)", more=symmetries)))

    assert load('symmetries = "none"').symmetries == 1
    assert load('symmetries = ["left_right"]').symmetries == 2
    with pytest.raises(GbdtbotsError, match=r"these moves do not play alike: [a-e]\d [a-e]\d"):
        load('symmetries = "all"')
    with pytest.raises(GbdtbotsError, match=r"cannot hold 'mirror'.*'left_right'"):
        load('symmetries = ["mirror"]')


def test_dice_that_random_play_never_reaches_are_valued_as_dice(tmp_path):
    path = write_game(tmp_path, STREAK.format(dice="CHANCE"))
    assert load_game(path).has_chance
    assert abs(gbdtbots.analyze(path, "gbdt-1", "7 7 7 7 7", simulations=300).value) < 0.2


def test_chance_that_the_code_does_not_name_is_refused_where_it_happens(tmp_path):
    game = load_game(write_game(tmp_path, STREAK.format(dice=-1)))
    with pytest.raises(GbdtbotsError, match="has_chance = True"):
        follow(game, ["7"] * 6)


def test_feature_names_that_differ_only_in_punctuation_keep_their_own_numbers(tmp_path):
    found = numbers_after(load_game(write_game(tmp_path, SHOP.format(more=""))), "")
    assert (found["sum_2"], found["sum_2_"], found["last"]) == (1, 0, 7)


def test_check_says_how_each_field_is_read(cli, tmp_path):
    plain = described(cli, write_game(tmp_path, SHOP.format(more="")))
    assert plain["fields"]["king"]["read_as"] == "a plain number for each seat (by its length)"
    assert (plain["has_chance"], plain["has_hidden_information"], plain["symmetries"]) == (False, False, 1)
    printed = cli("check", write_game(tmp_path, SHOP.format(more=DECLARED)), "--games=2").out
    assert "coins  a plain number for each seat and each colour" in printed
    assert "king   a plain number for each coordinate" in printed
    assert "offer  a ware" in printed


def test_a_list_that_is_not_per_seat_is_not_turned_round_and_meanings_reach_the_columns(tmp_path):
    game = load_game(write_game(tmp_path, SHOP.format(more=DECLARED)))
    found = numbers_after(game, "2")
    assert (found["king_0"], found["king_1"], found["coins_own_2"], found["coins_next1_2"]) == (3, 4, 0, 1)
    texts = {column.name: column.description for column in game.position_columns}
    assert texts["coins_own_0"] == "Coins in hand: the mover, colour 0."
    assert texts["last"] == "Always seven."


def test_a_position_gets_features_from_the_fields_that_it_declares(tmp_path):
    source = """
    @dataclass(frozen=True)
    class Piles(Position):
        fields = {"piles": Field(per="seat"), "secret": Field(seen_by="nobody")}
        piles: tuple = ((), ())
        secret: int = 0

        def mover(self):
            return sum(map(len, self.piles)) % 2

        def legal_moves(self):
            return [4, 5]

        def is_public(self, move):
            return True

        def apply(self, move):
            piles = list(self.piles)
            piles[self.mover()] += (move,)
            return Piles(tuple(piles), move)

        def outcome(self):
            return (1, -1) if len(self.piles[1]) == 2 else None
    """
    game = load_game(write_game(tmp_path, source))
    found = numbers_after(game, "5")
    assert (found["piles_own_0"], found["piles_next1_0"], found["piles_next1_1"]) == (-1, 5, -1)
    assert game.has_hidden_information
    assert "secret" not in found


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ('fields = {"coin": Field(per="seat")}', "Did you mean 'coins'"),
        ('fields = {"coins": Field(per="player")}', 'Write "seat"'),
        ('fields = {"coins": Field(per=("colour", "colour"))}', "3 entries where it is per colour"),
        ('fields = {"offer": Field(per="seat")}', "offer is one number"),
        ('fields = {"offer": Field(holds="card")}', r"Cards\(...\)"),
        ('fields = {"offer": Field(holds=WARES)}', r"Cards\(CARDS\)"),
        ('fields = {"offer": Field(holds="region")}', "regions=BOARDS"),
        ('fields = {"offer": Field(holds=Cards([(1, 2)]))}', "NamedTuple"),
        ('fields = {"offer": Field(holds=Cards(WARES, price=Field()))}', "colour, cost"),
        ('fields = {"offer": Field(seen_by="owner")}', 'add per="seat"'),
        ('fields = {"offer": Field(), "king": "seat"}', "Give each name a Field"),
        ('fields = {"last": Field(holds="seat")}', "is a feature"),
        ('fields = {"coins": "seat"}', "Give each name a Field"),
        ('symmetries = "all"', "without a grid"),
        ("has_hidden_information = True", 'fields = {"coins": Field\\(per="seat", seen_by="owner"'),
        ('fields = {"offer": Field(seen_by="nobody")}', "def is_public"),
        ('fields = {"move": Field(holds="seat")}', "can only be declared a card"),
        ("def heuristic(self, seat): return 1", "`heuristic`, which Rules never reads"),
        ("max_plys = 30", "Did you mean `max_plies`"),
    ],
)
def test_a_declaration_that_cannot_be_honoured_is_refused_with_the_fix(tmp_path, line, said):
    with pytest.raises(GbdtbotsError, match=said):
        load_game(write_game(tmp_path, SHOP.format(more=line)))


def test_a_member_that_a_game_over_arrays_would_ignore_is_refused(tmp_path):
    source = """
    from gbdtbots.environments.connect_four.game import ConnectFour

    class Mine(ConnectFour):
        def probability(self, move):
            return 2
    """
    with pytest.raises(GbdtbotsError, match="`probability`, which a built-in game never reads"):
        load_game(write_game(tmp_path, source))
