"""The test that no seat peeks: change what it cannot see, and its moves and features must stay the same."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from gbdtbots.game import Game, States
from gbdtbots.game.played import Positions, Rows
from gbdtbots.game.secrets import Secrets
from gbdtbots.loading.adapters.faults import GameError
from gbdtbots.loading.adapters.position.rules import PlainRules

MOST_ROWS = {True: 500, False: 100}
"""For compiled rules, and for those in the interpreter."""

Answers = dict[str, list[Any]]
"""By what was asked, an answer for each state."""


class PeekingError(GameError):
    """A seat's moves or features depend on what it may not see."""


def audit_secrets(game: Game, games: Positions, first: Rows | None = None) -> None:
    """Tests the `first` rows, such as the rarest, and then an even spread of the others."""
    if not (secrets := game.secrets) or not len(seated := np.flatnonzero(games.seats >= 0)):
        return
    most = MOST_ROWS[game.compiled]
    rows = np.union1d(seated[:: 1 + len(seated) // most], seated[:0] if first is None else first[:most])
    rows = rows[games.seats[rows] >= 0]
    rows = rows[np.argsort(games.plies[rows], kind="stable")]
    states, donors = games.states[rows], games.states[_donors(games, seated)[rows]]
    if _fault(game, secrets, states, donors) is None:
        return
    for row, state, donor in zip(rows, states[:, None], donors[:, None], strict=True):
        if fault := _fault(game, secrets, state, donor):
            raise PeekingError(
                f"Seat {games.seats[row]} of {game.name} can peek: {fault}\nUse only what that seat may see. "
                "If all may know something about a hidden field, such as the size of a hand, keep it in a "
                f"field of its own.\nMoves that led there: {' '.join(games.line(game, row)[:-1]) or '(none)'}"
            )


def untested_for_peeking(game: Game) -> str:
    """What to tell the author of a `Position` that hides something and does not say what."""
    if game.secrets or not game.has_hidden_information or not isinstance(game, PlainRules):
        return ""
    return (
        f"{game.name} does not say what is hidden, so nothing tests whether its features peek. Declare each "
        'hidden attribute, as in fields = {"hands": Field(per="seat", seen_by="owner")}.'
    )


def _donors(games: Positions, seated: Rows) -> Rows:
    """For each row, that of another game with the same mover at the same ply, or else itself."""
    stages = games.plies[seated] << 8 | games.seats[seated]
    order = np.argsort(stages, kind="stable")
    starts = np.flatnonzero(np.diff(stages[order], prepend=-1))
    following = np.arange(1, len(order) + 1)
    following[np.append(starts[1:], len(order)) - 1] = starts
    donors = np.arange(len(games.states))
    donors[seated[order]] = seated[order[following]]
    return donors


def _fault(game: Game, secrets: Secrets, states: States, donors: States) -> str | None:
    changed = secrets.exchanged(states, donors)
    for what, ask in _questions(game, secrets):
        try:
            before, after = ask(states), ask(changed)
        except GameError as error:
            return f"{what} fails once the hidden fields are changed.\n{error}"
        for name, answers in before.items():
            if answers != after[name]:
                return f"{name} changes with the hidden fields."
    return None


def _questions(game: Game, secrets: Secrets) -> Iterator[tuple[str, Callable[[States], Answers]]]:
    def legal_moves(states: States) -> Answers:
        legal = game.legal_moves(states)
        return {"legal_moves": [legal.offsets.tolist(), game.move_texts(states[legal.owners()], legal.moves)]}

    def own_features(states: States) -> Answers:
        numbers = secrets.authors_features(states)
        return {f"the feature '{name}'": column.tolist() for name, column in numbers.items()}

    def columns(states: States) -> Answers:
        codes = *game.position_features(states), *game.move_features(states, game.legal_moves(states))
        features = zip((*game.position_columns, *game.move_columns), codes, strict=True)
        found: Answers = {}
        for feature, column in features:
            found.setdefault(f"the feature '{feature.name}'", []).append(column.tobytes())
        return found

    yield "legal_moves", legal_moves
    yield "features", own_features
    if hasattr(game, "move_columns"):  # a game is also tested before it has any
        yield "features", columns
