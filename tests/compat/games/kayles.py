"""Kayles as a compiled game: knock down one pin or two neighbours, and win by taking the last."""

import numpy as np

from gbdtbots.game import OVER, Feature, Game, MoveLists, count_bits, kernel, lowest_bit

PINS = 9
STATE = np.dtype([("pins", "u8"), ("seat", "i1")], align=True)
HITS = np.array([1 << pin for pin in range(PINS)] + [3 << pin for pin in range(PINS - 1)], np.uint64)
ROW_COLUMNS = ("standing", "rows", "nim_sum")
NIM_VALUES = (0, 1, 2, 3, 1, 4, 3, 2, 1, 4)
"""Of a row of each length. The mover is lost if those of all rows cancel out."""


@kernel
def row_features(boards):
    codes = np.zeros((len(ROW_COLUMNS), len(boards)), np.uint8)
    for at in range(len(boards)):
        pins = boards[at]
        codes[0, at] = count_bits(pins)
        while pins:
            pins >>= np.uint64(lowest_bit(pins))
            length = lowest_bit(~pins)
            pins >>= np.uint64(length)
            codes[1, at] += 1
            codes[2, at] ^= NIM_VALUES[length]
    return codes


class Kayles(Game):
    name = "kayles"
    max_plies = PINS
    move_names = (*"abcdefghi", "ab", "bc", "cd", "de", "ef", "fg", "gh", "hi")
    position_columns = tuple(map(Feature, ROW_COLUMNS))
    move_columns = tuple(Feature(f"next_{name}") for name in ROW_COLUMNS)

    def start(self, count):
        states = np.zeros(count, STATE)
        states["pins"] = 2**PINS - 1
        return states

    def movers(self, states):
        return np.where(states["pins"] == 0, np.int8(OVER), states["seat"])

    def legal_moves(self, states):
        return MoveLists.of([np.flatnonzero(pins & HITS == HITS) for pins in states["pins"]])

    def apply(self, states, moves):
        after = np.zeros(len(states), STATE)
        after["pins"], after["seat"] = states["pins"] ^ HITS[moves], 1 - states["seat"]
        return after

    def returns(self, states):
        by_loser = np.array([[-1, 1], [1, -1]], np.float32)
        return by_loser[states["seat"]] * (states["pins"] == 0)[:, None]

    def position_features(self, states):
        return row_features(states["pins"].copy())

    def move_features(self, states, moves):
        return row_features(states["pins"][moves.owners()] ^ HITS[moves.moves])

    def text_board(self, state):
        return "".join(".!"[int(state["pins"][0]) >> pin & 1] for pin in range(PINS))
