"""The words of a written game, turned into its moves one position at a time."""

import re

from gbdtbots.game.protocol import OVER, Game, States
from gbdtbots.game.results import DRAW
from gbdtbots.notation.words import (
    PASSES,
    RESIGNATIONS,
    SCORES,
    SWAPS,
    colour_of,
    loose,
    loose_name,
    unglued,
    winner_by_score,
    without_marks,
)

PREAMBLE = ("position", "startpos", "moves", "moves:")
WINS = ("wins", "won")
NO_MOVE = -1
LONGEST_LAYERED_WORD = 100


class Transcript:
    """Rewrites `words` in place, so that word n is move n in the game's own spelling.

    A word that is a legal move is always that move, so a caller may skip `next_move` for it.
    """

    __slots__ = ("_seats", "_usual", "doubt", "fault", "game", "winner", "words")

    def __init__(self, game: Game, words: list[str], colours: tuple[str, ...] = ()) -> None:
        """`colours` are the seats' usual ones, for a line that names a colour only in its last words."""
        self.game, self.words = game, words
        self.winner: int | None = None
        """The seat that the line's last words name, or DRAW."""
        self.doubt = ""
        """Why those words name no seat."""
        self.fault = ""
        """Why a move was refused, where the rules do not say."""
        self._seats: dict[str, int] = {}
        self._usual = colours

    def next_move(self, state: States, legal: dict[str, int], ply: int) -> int:
        """Move `ply`. With NO_MOVE, either the words have run out or word `ply` is at fault."""
        words, colour = self.words, ""
        while len(words) > ply:
            if (name := self._legal_name(state, legal, words[ply])) is not None:
                if colour and not self._may_move(colour, state, name):
                    return NO_MOVE
                words[ply] = name
                return legal[name]
            if self._take_ending(state, legal, ply, colour):
                break
            # Colours count only in a line that starts with one: elsewhere a lone b is a slip.
            named = colour_of(words[ply])
            if named and not colour and len(words) > ply + 1 and (self._seats or not ply):
                colour = named
                del words[ply]
            elif (simpler := self._simpler(state, legal, ply)) != [words[ply]]:
                words[ply : ply + 1] = simpler
            elif forced := _forced_pass(legal):
                words[ply:ply] = [forced, colour] if colour else [forced]
                return legal[forced]
            else:
                if ply == 1 and words[ply].lower() in SWAPS:
                    self.fault = f"'{words[ply]}' is not a legal move: {self.game.name} has no swap rule."
                break
        return NO_MOVE

    def _legal_name(self, state: States, legal: dict[str, int], word: str) -> str | None:
        if word in legal:
            return word
        lower = word.lower()
        names = [name for name in legal if name.lower() == lower]
        if not names and not self._is_move(state, word):
            key = PASSES[0] if lower in PASSES else loose(word)
            names = [name for name in legal if loose_name(name) == key]
        return names[0] if len(names) == 1 else None

    def _is_move(self, state: States, word: str) -> bool:
        """Whether the game has a move of this name, legal here or not."""
        return bool(self.game.find_moves(state, [word.lower()])[0] >= 0)

    def _may_move(self, colour: str, state: States, name: str) -> bool:
        mover = int(self.game.movers(state)[0])
        if self._seats.get(colour) == mover or (
            colour not in self._seats and mover not in self._seats.values()
        ):
            self._seats[colour] = mover
            return True
        self.fault = (
            f"'{name}' is given to {colour}, whose turn it is not. A move is missing or out of order."
        )
        return False

    def _simpler(self, state: States, legal: dict[str, int], ply: int) -> list[str]:
        """What word `ply` stands for: no word, one or several."""
        word, after = self.words[ply], self.words[ply + 1 : ply + 2]
        lower = word.lower()
        if not legal and lower in PASSES:
            return []
        if self._is_move(state, word):
            return [word]
        if (not ply and lower in PREAMBLE) or (lower == "play" and after and colour_of(after[0])):
            return []
        found = re.fullmatch(r"([a-z]+)(?::(.+)|\[(.+)\])", word, re.IGNORECASE)
        if found and colour_of(found[1]):
            return [found[1], *self.game.split_moves(found[2] or found[3])]
        # A line of nothing but ? or (…) is no way to name the start.
        if (plain := without_marks(word)) != word and (plain or ply or after):
            # Taking off layer after layer of {{{…}}} would cost the square of a word's length.
            is_layered = len(word) > LONGEST_LAYERED_WORD and without_marks(plain) != plain
            return [word] if is_layered else self.game.split_moves(plain)
        return unglued(word, self.game.move_names or tuple(legal))

    def _take_ending(self, state: States, legal: dict[str, int], ply: int, colour: str) -> bool:
        """Whether all that is left is a resignation, a result or both. If so, it is taken off."""
        if len(self.words) > ply + 3:
            return False
        rest = [word.lower().strip("[](){}.!") for word in self.words[ply:]]
        scored, winner = self._score(rest[-1], legal)
        follows_end = rest[-2] in RESIGNATIONS if len(rest) > 1 else not (legal or colour)
        if follows_end and not scored and self.game.seats == 2 and colour_of(rest[-1]):
            scored, winner = True, self._seat_of(colour_of(rest[-1]))  # the winner's letter
        if scored:
            rest.pop()
        if len(rest) == 2 and not colour and (colour := colour_of(rest[0])):
            del rest[0]
        if len(rest) > 1 or (
            rest and (self._is_move(state, rest[0]) or not self._is_verdict(rest[0], colour))
        ):
            return False
        # Without a colour, a resignation says less than a result does: it may have come out of turn.
        said = self._winner(state, legal, rest[0], colour) if rest and (colour or winner is None) else None
        self.winner = said if winner is None else winner
        if winner is not None:
            self.doubt = (
                "" if said in (None, winner) else "Its last words name two winners. Mend one of them."
            )
        del self.words[ply:]
        return True

    def _is_verdict(self, word: str, colour: str) -> bool:
        # Where there are cards, to draw is likely to be a move.
        return word in RESIGNATIONS or (
            word in WINS if colour else word == "draw" and not self.game.has_chance
        )

    def _score(self, word: str, legal: dict[str, int]) -> tuple[bool, int | None]:
        if word in SCORES:
            return self.game.seats == 2 or word == "*", SCORES[word]
        winner = winner_by_score(word)
        if winner is None and (found := re.fullmatch(r"([bw])\+[\w.]*", word)):
            winner = self._seat_of(colour_of(found[1]))
        elif winner is not None and any(winner_by_score(loose_name(name)) is not None for name in legal):
            return False, None  # an illegal move, in a game whose moves look like scores
        return winner is not None and self.game.seats == 2, winner

    def _seat_of(self, colour: str) -> int | None:
        if not self._seats and colour in self._usual:
            return self._usual.index(colour)
        if len(self._seats) == 1 and colour not in self._seats:
            return 1 - next(iter(self._seats.values()))
        return self._seats.get(colour)

    def _winner(self, state: States, legal: dict[str, int], verdict: str, colour: str) -> int | None:
        if verdict == "draw":
            return DRAW
        mover = int(self.game.movers(state)[0])
        seat = self._seat_of(colour) if colour else None if _forced_pass(legal) else mover
        if self.game.seats == 2 and seat in (0, 1):
            return seat if verdict in WINS else 1 - seat
        if mover != OVER:
            self.doubt = "Its last words do not show which seat won. Write 1-0 or 0-1, or add --first-player."
        return None


def _forced_pass(legal: dict[str, int]) -> str:
    """The name of the pass where that is the only move, and else nothing."""
    name = next(iter(legal), "")
    return name if len(legal) == 1 and loose_name(name) == PASSES[0] else ""
