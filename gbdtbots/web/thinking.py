"""The slow work of the server: a bot's move, and its analysis of a position."""

from dataclasses import replace
from functools import cache, lru_cache
from typing import Any

import numpy as np

from gbdtbots.errors import UsageError
from gbdtbots.game import CHANCE, OVER, Game
from gbdtbots.models.explain import Explainer
from gbdtbots.pipeline.generation import Generation
from gbdtbots.play.arena.line import Line
from gbdtbots.play.players.agent import Go, Limit, MoveAnalysis
from gbdtbots.play.players.analysis import analyze
from gbdtbots.play.players.baselines import BASELINES
from gbdtbots.play.players.consequences import consequences
from gbdtbots.play.players.thinker import Thinker
from gbdtbots.roster.names import find_generation, player_of, split_level, with_level
from gbdtbots.roster.opponents import analysts, opponents
from gbdtbots.roster.packed import names_packed, unpack
from gbdtbots.seeds import seeded
from gbdtbots.store.data_folder import DataFolder
from gbdtbots.web.reasons import PositionReasons
from gbdtbots.web.views import seat_names, target_of

CANDIDATES = 5
WARM_UP_MS = 20
WARM_UP_PLIES = 100
THINKERS_KEPT = 4
"""Each holds a tree, which the next move of the same game goes on from."""


def reply(line: Line, name: str | None, data: DataFolder, go: Go, dice: int = 0) -> dict[str, Any]:
    """Let chance or the named player move. `dice` seeds chance for the whole game."""
    if line.mover == OVER:
        raise UsageError("The game is over, so nobody is to move.")
    value = None
    if line.mover == CHANCE:
        # Seeded by the ply, so that undo does not roll the dice anew.
        line.push(line.roll(seeded(dice, "chance", len(line.moves))))
    elif name is None:
        raise UsageError("A seat is to move. Name its player.")
    else:
        if split_level(name)[1]:
            go = replace(go, threads=1)  # a level is the same on any machine
        choices = _bot(line.game, name, data)[0].think(line.turn, go)
        line.push(int(choices.moves[0]))
        if name not in BASELINES and choices.simulations is not None and choices.values is not None:
            value = float(choices.values[0])
    return {"token": line.tokens[-1], "value": value}


def study(
    line: Line, name: str, data: DataFolder, go: Go, played: str | None = None, foresee: bool = False
) -> dict[str, Any]:
    """A bot's value, its best moves, the move that was `played`, and the features behind them all.

    With `foresee`, further searches find what the best move leads to.
    """
    if name in BASELINES:
        raise UsageError(f"{name} has no models to ask. Name a generation, such as gbdt-best.")
    if line.mover < 0:
        raise UsageError("No player is to move here, so there is nothing to analyse.")
    played = played and line.game.move_texts(line.state, np.array([line.read(played)], np.int32))[0]
    thinker, explainer = _bot(line.game, name, data)
    found = next(analyze(line.game, thinker.player, [line.state], go=go))
    board = line.game.draw(line.state)
    reasons = explainer and PositionReasons(line, explainer)
    visits = sum(move.visits for move in found.moves)
    mixes = not visits and found.moves[0].value is None

    def row(rank: int, move: MoveAnalysis) -> dict[str, Any]:
        return {
            "move": move.move,
            "rank": rank,
            "value": move.value,
            "share": move.visits / visits if visits else None,
            "prior": move.prior if visits else None,
            "why": reasons and reasons.of(move.move),
            "probability": move.probability if mixes else None,
        }

    ranked, best = list(enumerate(found.moves, 1)), found.moves[0].move
    return {
        "value": found.value,
        "seat_values": found.seat_values,
        "proven": found.proven,
        "simulations": found.simulations,
        "variation": found.principal_variation,
        "why": reasons and reasons.of(),
        "moves": [
            row(rank, move)
            for rank, move in ranked[:CANDIDATES]
            if rank == 1 or mixes or move.value is not None
        ],
        "consequences": consequences(line.game, thinker.player, line.state, found, seat_names(line.game), go)
        if foresee
        else [],
        "best_target": target_of(board, best),
        "played": next((row(rank, move) for rank, move in ranked if move.move == played), None),
        "differences": reasons.differences(best, played) if reasons and played else [],
    }


def warm_up(game: Game, data: DataFolder) -> None:
    """Compile or load the kernels that a first move and its analysis need."""
    line, rng = Line(game), np.random.default_rng(0)
    while line.mover == CHANCE and len(line.moves) < WARM_UP_PLIES:
        line.push(line.roll(rng))
    game.draw(line.state)
    if line.mover >= 0:
        for name in analysts(opponents(game, data))[:1]:
            study(line, name, data, Go(move_time_ms=WARM_UP_MS))
        line.push(line.roll(rng))


def forget_trees() -> None:
    """A search that is under way keeps its own."""
    _thinker.cache_clear()


def _bot(game: Game, name: str, data: DataFolder) -> tuple[Thinker, Explainer | None]:
    if name in BASELINES:
        return _thinker(game, name, data, 0), None
    bot, level = split_level(name)
    generation = _generation(game, bot, data)
    written = generation.folder.path.stat().st_mtime_ns if generation.folder and not names_packed(bot) else 0
    return (
        _thinker(game, with_level(generation.name, level), data, written),
        _explainer(game, generation.name, data, written),
    )


def _generation(game: Game, name: str, data: DataFolder) -> Generation:
    return _unpacked(game, name) if names_packed(name) else find_generation(game, name, data)


@cache
def _unpacked(game: Game, name: str) -> Generation:
    """Only files that the command line named get here. The page chooses the level."""
    return unpack(game, name).generation


# `written` is part of each key, since `train --force` replaces a generation's models.


@lru_cache(maxsize=THINKERS_KEPT)
def _thinker(game: Game, name: str, data: DataFolder, written: int) -> Thinker:
    """Each request brings its own time. A player on a clock warms its agents up."""
    limit, (bot, level) = Limit(move_time_ms=WARM_UP_MS), split_level(name)
    if name in BASELINES:
        return Thinker(game, BASELINES[name](game, limit))
    return Thinker(game, player_of(game, _generation(game, bot, data), level, limit))


@lru_cache(maxsize=4)
def _explainer(game: Game, name: str, data: DataFolder, written: int) -> Explainer | None:
    folder = _generation(game, name, data).folder
    return Explainer(game, folder) if folder else None
