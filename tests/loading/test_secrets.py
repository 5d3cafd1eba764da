"""A seat is given and shown only what it may see."""

import io

import pytest
from support.games import write_game
from support.paths import EXAMPLES

import gbdtbots
from gbdtbots.errors import GbdtbotsError
from gbdtbots.loading.checker import check_game
from gbdtbots.loading.discovery import load_game
from gbdtbots.notation.lines import follow
from gbdtbots.play.arena.line import Line
from gbdtbots.web.views import position_view

LEDUC, OH_HELL = str(EXAMPLES / "leduc.py"), str(EXAMPLES / "oh_hell.py")
DEAL = "C3 C2 C5 S2 C6 C7 S3 C8 D8 S4 D2 H2 S5 D3 H3 S6 D4 H4 S7 D5 H5 S8 D6 H6 C4 D7 H7 H8"
PENNIES = """
class Pennies(Rules):
    compiled = False
    fields = {{"coins": Field(per="seat", seen_by="owner")}}

    def start(self):
        self.coins = [0, 0]

    def is_public(self, move):
        return False

    def legal_moves(self):
        return {moves}

    def play(self, move):
        self.coins[self.turn] = move
        if self.turn == 1:
            self.win(int(self.coins[0] == move))
        self.turn = 1 - self.turn

    def features(self, seat):
        return {{"coin": {feature}}}
"""
RARE_LOOK = """
class RareLook(Rules):
    has_chance = True
    fields = {"card": Field(seen_by="nobody")}

    def start(self):
        self.card = self.run = self.seen = self.turns = 0
        self.turn = -1

    def is_public(self, move):
        return self.turn >= 0

    def legal_moves(self):
        return [0, 1, 2] if self.run == 20 else [0, 1]

    def play(self, move):
        if self.turn < 0:
            self.card, self.turn = move, 0
            return
        self.run, self.turns = (self.run + 1) * (move > 0), self.turns + 1
        if move == 2:
            self.seen = [3, 4][self.card]
        self.turn = 1 - self.turn
        if self.turns == 24:
            self.tie()

    def features(self, seat):
        return {"run": self.run, "seen": self.seen}
"""


def pennies(folder, moves="[1, 2]", feature="self.coins[seat]"):
    return write_game(folder, PENNIES.format(moves=moves, feature=feature))


def bluff(folder, *changes):
    source = (EXAMPLES / "bluff.py").read_text("utf-8")
    for old, new in zip(changes[::2], changes[1::2], strict=True):
        assert old in source
        source = source.replace(old, new)
    (folder / "mine.py").write_text(source, "utf-8")
    return str(folder / "mine.py")


def numbers(game, moves):
    """By a move's text and then by name, all that the models are given."""
    state = follow(game, moves.split())[0]
    legal = game.legal_moves(state)
    shared = [
        (column.name, int(code) - column.offset)
        for column, code in zip(game.position_columns, game.position_features(state)[:, 0], strict=True)
    ]
    return {
        text: dict(shared)
        | {
            column.name: int(code) - column.offset
            for column, code in zip(game.move_columns, row, strict=True)
        }
        for text, row in zip(
            game.move_texts(state.repeat(len(legal.moves)), legal.moves),
            game.move_features(state, legal).T,
            strict=True,
        )
    }


def test_features_show_the_own_card_and_the_bets_but_not_the_opponents_card():
    game = load_game(LEDUC)
    seen = numbers(game, "0 2 call raise")
    assert seen == numbers(game, "0 5 call raise")
    assert seen != numbers(game, "4 2 call raise")
    # The same stakes and cards, reached by other bets.
    assert numbers(game, "0 2 call raise call 4") != numbers(game, "0 2 raise call 4")


def test_a_seat_does_not_remember_what_another_did_in_secret(tmp_path):
    game = load_game(pennies(tmp_path))
    assert numbers(game, "1") == numbers(game, "2")


def test_a_move_that_is_a_card_is_compared_with_the_cards_in_sight():
    found = numbers(load_game(OH_HELL), f"{DEAL} 1 1 1 C3")
    six, two = found["C6"], found["C2"]
    assert (six["move_rank"], six["move_against_best_rank_gap"], two["move_against_best_rank_gap"]) == (
        4,
        3,
        -1,
    )
    assert (six["move_against_led_same_suit"], six["move_against_trump_same_suit"]) == (1, 0)
    assert (six["move_among_hand_same_suit"], six["move_among_hand_higher_rank"]) == (3, 1)
    assert six["move_among_unseen_higher_rank"] == 1


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"feature": "self.coins[1 - seat]"}, "the feature 'coin' changes"),
        ({"moves": "[1, 2] if self.coins[0] < 2 else [1]"}, "legal_moves changes"),
    ],
)
def test_rules_that_peek_are_refused(tmp_path, change, said):
    with pytest.raises(GbdtbotsError, match=f"Seat 1 of mine can peek: {said}"):
        load_game(pennies(tmp_path, **change))


@pytest.mark.parametrize(
    ("peek", "feature"),
    [
        (("self.hands[seat]", "self.hands[1 - seat]"), "low_die|high_die"),
        (("self.hands[self.mover()]", "self.hands[0]"), "move_lacks"),
    ],
)
def test_a_position_that_peeks_fails_the_check_and_the_first_batch(tmp_path, cli, tiny, peek, feature):
    game = bluff(tmp_path, *peek)
    (problem,) = check_game(load_game(game), games=20).problems
    assert problem.invariant == "peeking"
    assert any(name in problem.message for name in feature.split("|"))
    assert "can peek" in cli("train", game, "gbdt", 2, *tiny, status=1).err


def test_a_position_that_does_not_say_what_it_hides_is_told_so_and_shows_only_own_turns(tmp_path):
    declared = 'fields = {"hands": Field(per=("seat", "die"), seen_by="owner")}'
    game = load_game(bluff(tmp_path, declared, "has_hidden_information = True"))
    assert "nothing tests whether" in "".join(map(str, check_game(game, games=2).warnings))
    line = Line(game, ["roll12", "roll34", "1x1"])
    assert (line.view(3, 0), line.shown_move(2, 1)) == (None, "?")


def test_the_page_gets_a_seats_own_view_on_every_turn_and_the_public_moves():
    game = load_game(LEDUC)
    line, other = Line(game, ["0", "5", "raise"]), Line(game, ["0", "3", "raise"])
    assert [line.shown_move(ply, 0) for ply in range(3)] == ["?", "?", "raise"]
    assert [token == text for token, text in zip(line.tokens, line.texts, strict=True)] == [
        False,
        False,
        True,
    ]
    for ply in range(4):
        assert position_view(line, ply, 0) | {"line": []} == position_view(other, ply, 0) | {"line": []}
    assert "J♠" in str(position_view(line, 3, 0))
    assert "K♥" not in str(position_view(line, 3, 0))
    assert "K♥" in str(position_view(line, 3, 1))
    line.extend(["fold"])
    assert "K♥" in str(position_view(line, 4, 0))


def test_a_grid_is_drawn_for_a_seat_that_waits_without_the_movers_targets(tmp_path):
    source = """
    class Keys(Rules):
        compiled = False
        grid = Grid(2, 3)
        fields = {"key": Field(per="seat", holds="cell", seen_by="owner")}

        def start(self):
            self.key = [0, 5]

        def is_public(self, move):
            return True

        def legal_moves(self):
            free = [cell for cell in range(6) if self.cells[cell] == EMPTY]
            return [cell for cell in free if cell != range(6)[5 - self.key[self.turn]]]

        def play(self, move):
            self.cells[move], self.turn = self.turn + 1, 1 - self.turn
            if self.cells.count(EMPTY) == 3:
                self.win(move % 2)
    """
    line = Line(load_game(write_game(tmp_path, source)))
    assert [len(position_view(line, 0, seat)["board"]["targets"]) for seat in (0, 1)] == [5, 0]


def test_a_card_in_hand_is_a_button_for_its_own_seat_alone():
    line = Line(load_game(OH_HELL), f"{DEAL} 1 1 1 C3".split())
    assert "'move': 'C8'" in str(position_view(line, None, 1)["table"])
    assert "C8" not in str(position_view(line, None, 0) | {"line": []})


@pytest.mark.parametrize(("env", "field"), [(LEDUC, "hand"), (str(EXAMPLES / "bluff.py"), "hands")])
def test_a_function_gets_none_for_what_it_may_not_see(env, field):
    hands = []

    def player(situation):
        hands.append(getattr(situation.position, field))
        return situation.legal_moves[-1]

    gbdtbots.match(env, player, "random", games=4)
    assert {tuple(hand is None for hand in both) for both in hands} == {(False, True), (True, False)}


def test_the_terminal_shows_the_bots_bets_but_neither_its_card_nor_its_value(cli, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("quit\n"))
    out = cli("play", LEDUC, "gbdt-1", "human", "--moves", "5 0").out
    assert "Hands: ? J♠" in out
    assert "has moved" not in out
    assert "value" not in out
    assert any(f" {move}" in out for move in ("call", "raise"))


def test_a_move_that_reveals_nothing_is_described_by_the_features_after_it():
    bids = numbers(load_game(OH_HELL), DEAL)
    assert {int(bid): seen["after_lacks"] for bid, seen in bids.items()} == {bid: bid for bid in range(10)}
    assert not [column for column in load_game(LEDUC).move_columns if column.name.startswith("after_")]


def test_a_rare_move_that_needs_a_hidden_card_reveals_nothing(tmp_path):
    game = load_game(write_game(tmp_path, RARE_LOOK))
    assert game.description.moves.reveals_nothing
    low, high = (numbers(game, f"{card} " + "1 " * 20) for card in (0, 1))
    assert low == high
    assert (low["1"]["after_run"], low["2"]["after_run"]) == (21, 0)
