"""Holds compiled rules and symmetries to games that were really played."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from gbdtbots.errors import GbdtbotsError
from gbdtbots.features.adapted import AdaptedGame, board_of
from gbdtbots.game import Game, Moves, States
from gbdtbots.game.description import Description
from gbdtbots.game.played import Positions, Rows
from gbdtbots.loading.adapters.faults import GameError
from gbdtbots.loading.probing.prober import BrokenSymmetryError, held_to, told, with_grid
from gbdtbots.loading.probing.symmetries import first_break


class RefutedError(GbdtbotsError):
    """Played games have shown that the prober proposed too much. Its arguments: why, and what is true."""

    def __str__(self) -> str:
        return str(self.args[0])

    @property
    def description(self) -> Description:
        corrected: Description = self.args[1]
        return corrected


def audit_compiler(game: Game, games: Positions, rows: Rows) -> None:
    """The interpreter must say the same about these rows' positions and moves."""
    if isinstance(game, AdaptedGame) and (found := game.miscompiled(games.states[rows], games.played[rows])):
        raise GameError(
            f"{found[1]} of {game.name} gives another answer once it is compiled. Set compiled = False "
            "in the class, or write that method more plainly.\n"
            f"Moves that led there: {' '.join(games.line(game, rows[found[0]]))}"
        )


def audit_symmetries(game: Game, games: Positions) -> None:
    if not len(games.states):
        return
    if not isinstance(game, AdaptedGame) or game.own_symmetries > 1:
        for symmetry in range(1, game.symmetries):
            _audit_transform(game, games, symmetry)
    if isinstance(game, AdaptedGame) and (board := board_of(game)):
        traits, breaks = held_to(board, games)
        if traits != board.traits:
            why = (
                told(board, games, breaks)
                if breaks
                else "A mirrored position needs its other fields changed."
            )
            known = replace(game.description, symmetries=game.own_symmetries)
            raise RefutedError(
                f"{game.name} is less symmetric than random play showed. {why}", with_grid(known, traits)
            )


def _audit_transform(game: Game, games: Positions, symmetry: int) -> None:
    def same(states: States, others: States) -> NDArray[np.bool_]:
        """A state may hold more than its position, such as a cache."""
        movers = game.movers(states)
        alike: NDArray[np.bool_] = movers == game.movers(others)
        if (asked := alike & (movers >= 0)).any():
            features = [game.position_features(each[asked]) for each in (states, others)]
            alike[asked] = (features[0] == features[1]).all(axis=0)
        return alike

    def transform(states: States) -> States:
        return game.transform(states, symmetry)

    def transform_moves(states: States, moves: Moves) -> Moves:
        return game.transform_moves(states, moves, symmetry)

    row = first_break(game, games, transform, transform_moves, same)
    if row is not None:
        raise BrokenSymmetryError(
            f"Under symmetry {symmetry} of {game.name}, these moves do not play alike: "
            f"{' '.join(games.line(game, row))}\nMend `transform`, or lower `symmetries`."
        )
