"""examples/pig.py and examples/backgammon.py against OpenSpiel's rules."""

import numpy as np
import pyspiel
import pytest
from support.paths import EXAMPLES

from gbdtbots.game import CHANCE, OVER
from gbdtbots.loading.discovery import load_game
from gbdtbots.notation.lines import follow, legal_texts


@pytest.mark.parametrize("seats", [2, 3])
def test_pig_has_openspiels_winner(seats):
    game, rng = load_game(f"{EXAMPLES / 'pig.py'}:seats={seats}"), np.random.default_rng(seats)
    for _ in range(5):
        theirs, state = pyspiel.load_game("pig", {"players": seats}).new_initial_state(), game.start(1)
        while (mover := game.movers(state)[0]) != OVER:
            assert mover == theirs.current_player()
            texts = list(legal_texts(game, state))
            text = texts[rng.integers(len(texts))]
            theirs.apply_action(int(text) - 1 if mover == CHANCE else ["roll", "hold"].index(text))
            state = game.apply(state, game.find_moves(state, [text]))
        theirs.apply_action(1)  # there the winner has yet to stop
        assert game.returns(state)[0].tolist() == theirs.returns()


def our_turns(game, state):
    """Each position that a turn can end in, by its checkers."""
    ends, states = {}, state
    while len(states):
        legal = game.legal_moves(states)
        states = np.unique(game.apply(states[legal.owners()], legal.moves))
        done = game.movers(states) < 0
        for end in states[done][:, None]:
            ends[str(game.layout.position_of(end).checkers)] = end
        states = states[~done]
    return ends


def their_checkers(state):
    tensor = np.array(state.observation_tensor(0))
    sides = []
    for seat, order in enumerate([range(23, -1, -1), range(24)]):
        bar, off = tensor[192 + 3 * seat : 194 + 3 * seat].astype(int).tolist()
        sides.append([off, *(state.board(seat, point) for point in order), bar])
    return str(sides)


def their_turns(state):
    """OpenSpiel plays doubles as two moves of two checkers."""
    ends = {}
    for child in map(state.child, state.legal_actions()):
        if child.current_player() == state.current_player():
            ends |= their_turns(child)
        else:
            ends[their_checkers(child)] = child
    return ends


@pytest.mark.parametrize("seed", range(4))
def test_backgammons_turns_end_where_openspiels_do(seed):
    game, rng = load_game(str(EXAMPLES / "backgammon.py")), np.random.default_rng(seed)
    theirs, state = pyspiel.load_game("backgammon").new_initial_state(), game.start(1)
    while not theirs.is_terminal():
        actions, chances = zip(*theirs.chance_outcomes(), strict=True)
        pick, is_first = rng.choice(len(actions), p=chances), len(actions) == 30
        theirs.apply_action(actions[pick])
        dice = sorted((int(die) for die in theirs.observation_tensor(0)[198:200]), reverse=True)
        roll = game.find_moves(
            state, ["{}-{}".format(*dice[:: -1 if is_first and theirs.current_player() else 1])]
        )
        outcomes = game.legal_moves(state)
        weights = game.chance_weights(state, outcomes)
        orders = 1 if is_first or dice[0] == dice[1] else 2  # OpenSpiel lists 6-1 and 1-6 apart
        assert (weights / weights.sum())[outcomes.moves == roll] == pytest.approx([orders * chances[pick]])
        state = game.apply(state, roll)
        assert game.movers(state)[0] == theirs.current_player()
        ours, others = our_turns(game, state), their_turns(theirs)
        assert ours.keys() == others.keys()
        key = sorted(ours)[rng.integers(len(ours))]
        state, theirs = ours[key], others[key]
    assert game.returns(state)[0].tolist() == theirs.returns()


def test_backgammon_counts_the_shots_that_the_books_give():
    """With nothing in the way, a blot eight points away is hit by 6 rolls in 36, and one six away by 17."""
    game = load_game(str(EXAMPLES / "backgammon.py"))
    position = game.layout.position_of(follow(game, ["3-1"])[0])
    for distance, rolls in {1: 11, 4: 15, 6: 17, 8: 6, 11: 2, 12: 3}.items():
        position.checkers = [[0] * 26, [0] * 26]
        position.checkers[0][20] = position.checkers[1][25 - 20 + distance] = 1
        assert position.threats(0)[0] == rolls
