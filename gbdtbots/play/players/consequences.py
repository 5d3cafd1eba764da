"""What the best move does: what it threatens and prevents, and how it and the next best are answered.

No game lets a seat skip its turn, so a threat is a move that follows up most of a spread of replies, and
gains by it. What a move prevents is found in the same way, from a spread of other moves.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gbdtbots.features.adapted import AdaptedGame
from gbdtbots.game import CHANCE, OVER, Game, States
from gbdtbots.game.description import NUMBER, SEAT
from gbdtbots.game.results import DRAW, winner_of
from gbdtbots.notation.lines import legal_texts
from gbdtbots.play.players.agent import Analysis, Go, Player
from gbdtbots.play.players.analysis import analyze
from gbdtbots.settings.pace import pace_of

SPREAD = 6
"""Moves that are tried in place of a pass."""
MOST_OUTCOMES = 24
SHARE_OF_A_REVIEW = 0.1
"""The size of each of the searches."""
LEAST_SWING = 0.2
"""In the value, from -1 to 1."""
LINE_SHOWN = 6


@dataclass(frozen=True)
class Consequence:
    text: str
    line: list[str]
    """Moves from the position that show it."""


class _Sequel(NamedTuple):
    """A search of the position after a few moves."""

    moves: tuple[str, ...]
    seat: int
    """To move there."""
    found: Analysis
    value: float
    """For the seat whose move is explained."""

    @property
    def line(self) -> list[str]:
        return [*self.moves, *self.found.principal_variation][:LINE_SHOWN]


def consequences(
    game: Game, player: Player, state: States, found: Analysis, names: Sequence[str], go: Go | None = None
) -> list[Consequence]:
    """Of the best move that `player` has `found`. `go` can stop the searches."""
    if found.best_move is None:
        return []
    told = _Foresight(game, player, state, found, names, go or Go()).tell()
    return [Consequence(text[0].upper() + text[1:], line) for text, line in told]


Sentence = tuple[str, list[str]]


class _Foresight:
    def __init__(
        self, game: Game, player: Player, state: States, found: Analysis, names: Sequence[str], go: Go
    ) -> None:
        self._game, self._player, self._state, self._found, self._names = game, player, state, found, names
        self._go = Go(round(SHARE_OF_A_REVIEW * pace_of(game).review_simulations), stop=go.stop, threads=1)
        self._mover, self._best = int(game.movers(state)[0]), found.moves[0].move
        self._name = names[self._mover]

    def tell(self) -> Iterator[Sentence]:
        game, best, others = self._game, self._best, [each.move for each in self._found.moves[1:]]
        if not others:
            yield "It is the only move.", []
        if game.has_hidden_information:  # a look ahead would give away what the mover cannot see
            yield from self._next_best(None)
            return
        after = self._after([best])
        seat = int(game.movers(after)[0])
        if seat == OVER:
            winner = winner_of(game.returns(after)[0].tolist())
            yield ("It wins the game." if winner == self._mover else "It ends the game."), [best]
            if winner in (self._mover, DRAW):
                return
        if self._found.proven and self._found.value <= -1 and game.is_duel:
            yield (
                f"Against the best play, {self._name} loses after any move.",
                self._found.principal_variation[:LINE_SHOWN],
            )
            return
        alternatives = _spread([move for move in legal_texts(game, self._state) if move != best])
        replies = list(legal_texts(game, after))
        if seat == CHANCE:
            replies = replies if len(replies) <= MOST_OUTCOMES else []
        else:
            replies = _spread(replies) if seat != self._mover else []
        lines = [(best,), *((move,) for move in (*others[:1], *alternatives)), *((best, r) for r in replies)]
        sequels = self._search(lines)
        answered = sequels.get((best,))
        following = [sequels[best, reply] for reply in replies if (best, reply) in sequels]
        if answered and seat >= 0:
            yield from self._threat(answered, following)
            yield from self._prevention(
                answered, [sequels[move,] for move in alternatives if (move,) in sequels]
            )
        yield from self._gains(after)
        yield from self._luck(following) if seat == CHANCE else self._answer(seat, len(replies))
        yield from self._next_best(sequels.get(tuple(others[:1])))

    def _after(self, moves: Sequence[str]) -> States:
        state = self._state
        for move in moves:
            state = self._game.apply(state, np.array([legal_texts(self._game, state)[move]], np.int32))
        return state

    def _search(self, lines: list[tuple[str, ...]]) -> dict[tuple[str, ...], _Sequel]:
        """Lines that end before a move of chance are left out."""
        game, sequels = self._game, {}
        states = {line: state for line in lines if game.movers(state := self._after(line))[0] != CHANCE}
        analyses = analyze(game, self._player, states.values(), go=self._go)
        for found, (line, state) in zip(analyses, states.items(), strict=True):
            value = found.seat_values[self._mover]
            if value is not None or game.is_duel:
                seat = int(game.movers(state)[0])
                sequels[line] = _Sequel(line, seat, found, -found.value if value is None else value)
        return sequels

    def _leaves(self, value: float) -> str:
        return f"{self._name} at {_chances(value)}"

    def _threat(self, answered: _Sequel, following: list[_Sequel]) -> Iterator[Sentence]:
        typical = _typical([each for each in following if each.seat == self._mover], len(following))
        is_won = bool(typical and typical.found.proven and typical.value >= 1)
        if typical and typical.value - answered.value >= LEAST_SWING:
            gain = "would win" if is_won else f"would put {self._leaves(typical.value)}"
            yield f"It threatens {typical.found.best_move}, which {gain}.", typical.line

    def _prevention(self, answered: _Sequel, alternatives: list[_Sequel]) -> Iterator[Sentence]:
        typical = _typical([each for each in alternatives if each.seat != self._mover], len(alternatives))
        if not typical or answered.value - typical.value < LEAST_SWING:
            return
        if (danger := typical.found.best_move) != answered.found.best_move:
            is_lost = typical.found.proven and typical.found.value >= 1
            loss = "would win" if is_lost else f"would leave {self._leaves(typical.value)}"
            yield f"It prevents {self._names[typical.seat]}'s {danger}, which {loss}.", typical.line

    def _gains(self, after: States) -> Iterator[Sentence]:
        """The pieces that the move takes, and the mover's own figures that it raises."""
        game, gains = self._game, []
        if not isinstance(game, AdaptedGame):
            return
        if board := game.board:
            pieces = np.arange(1, 1 + game.seats * board.grid.kinds)
            others = pieces[(pieces - 1) % game.seats != self._mover]
            had, has = (int(np.isin(board.cells(each), others).sum()) for each in (self._state, after))
            if had > has:
                gains.append(f"takes {had - has} {'piece' if had - has == 1 else 'pieces'}")
        now, then = game.field_values(self._state), game.field_values(after)
        for field in game.description.fields:
            if (field.per, field.shape, field.holds) == ((SEAT,), (game.seats,), NUMBER) and field.declared:
                old, new = now[field.name][self._mover], then[field.name][self._mover]
                if new > old:
                    gains.append(f"raises {self._name}'s {field.name.replace('_', ' ')} from {old} to {new}")
        if gains:
            yield f"It {' and '.join(gains)}.", [self._best]

    def _answer(self, seat: int, replies: int) -> Iterator[Sentence]:
        found, line = self._found, self._found.principal_variation[:LINE_SHOWN]
        value = found.value if found.moves[0].value is None else found.moves[0].value
        if found.proven and found.value >= 1:
            yield f"It wins by force, whatever {'follows' if seat == self._mover else 'the answer'}.", line
        elif seat == self._mover and len(line) > 1:
            yield f"{self._name} moves again, with {line[1]}, and has {_chances(value)}.", line
        elif seat >= 0 and len(line) > 1:
            verb = "must answer" if replies == 1 else "is expected to answer"
            yield f"{self._names[seat]} {verb} {line[1]}, which leaves {self._leaves(value)}.", line

    def _luck(self, outcomes: list[_Sequel]) -> Iterator[Sentence]:
        if len(outcomes) > 1:
            worst, *_, best = sorted(outcomes, key=lambda outcome: outcome.value)
            for word, outcome in ("worst", worst), ("best", best):
                text = (
                    f"At {word} chance gives {outcome.moves[1]}, which leaves {self._leaves(outcome.value)}."
                )
                yield text, list(outcome.moves)

    def _next_best(self, sequel: _Sequel | None) -> Iterator[Sentence]:
        if len(self._found.moves) < 2:
            return
        best, second = self._found.moves[:2]
        value = second.value if second.value is not None else sequel and sequel.value
        if value is None:
            return
        # A search that was over at once has not ranked the other moves.
        who = "The next best" if second.value is not None else "Another move"
        verb = "is followed" if sequel and sequel.seat == self._mover else "is answered"
        answer = f"{verb} by {sequel.found.best_move} and " if sequel and sequel.found.best_move else ""
        against = "" if best.value is None else f", against {_chances(best.value)}"
        line = sequel.line if sequel else [] if self._game.has_hidden_information else [second.move]
        yield f"{who}, {second.move}, {answer}leaves {self._leaves(value)}{against}.", line


def _chances(value: float) -> str:
    return f"{round(50 + 50 * value)}%"


def _spread(moves: list[str]) -> list[str]:
    return [moves[round(at)] for at in np.linspace(0, len(moves) - 1, min(SPREAD, len(moves)))]


def _typical(sequels: list[_Sequel], tried: int) -> _Sequel | None:
    """The middle one by value, of those whose best move is that of most of the `tried`."""
    by_move = defaultdict(list)
    for sequel in sequels:
        by_move[sequel.found.best_move].append(sequel)
    by_move.pop(None, None)
    for alike in by_move.values():
        if 2 * len(alike) > tried:
            return sorted(alike, key=lambda sequel: sequel.value)[len(alike) // 2]
    return None
