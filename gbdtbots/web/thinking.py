"""The slow work of the server: a bot's move, and its analysis of a position."""

from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from gbdtbots.arena.line import Line
from gbdtbots.errors import UsageError
from gbdtbots.game import CHANCE, OVER, Game
from gbdtbots.models.explain import Explainer, Explanation
from gbdtbots.players.agent import Go, Limit
from gbdtbots.players.analysis import analyze
from gbdtbots.players.baselines import BASELINES
from gbdtbots.players.thinker import Thinker
from gbdtbots.roster.names import find_generation, load_player
from gbdtbots.roster.opponents import analysts, opponents
from gbdtbots.store.generations import GenerationFolder

CANDIDATES = 5
PARTS_SHOWN = 6
WARM_UP_MS = 20
WARM_UP_PLIES = 100
THINKERS_KEPT = 4
"""Each holds a tree, which the next move of the same game goes on from."""


def reply(line: Line, name: str | None, data_dir: Path, go: Go) -> dict[str, Any]:
    """Let chance or the named player move."""
    if line.mover == OVER:
        raise UsageError("The game is over, so nobody is to move.")
    value = None
    if line.mover == CHANCE:
        line.push(line.roll(np.random.default_rng()))
    elif name is None:
        raise UsageError("A seat is to move. Name its player.")
    else:
        choices = _bot(line.game, name, data_dir)[0].think(line.turn, go)
        line.push(int(choices.moves[0]))
        if name not in BASELINES and choices.simulations is not None and choices.values is not None:
            value = float(choices.values[0])
    return {"token": line.tokens[-1], "value": value}


def study(line: Line, name: str, data_dir: Path, go: Go) -> dict[str, Any]:
    """A bot's value, its best moves, and the features behind both."""
    if name in BASELINES:
        raise UsageError(f"{name} has no models to ask. Name a generation, such as gbdt-best.")
    if line.mover < 0:
        raise UsageError("No player is to move here, so there is nothing to analyse.")
    thinker, explainer = _bot(line.game, name, data_dir)
    found = next(analyze(line.game, thinker.player, [line.state], go=go))
    visits = sum(move.visits for move in found.moves)
    tried = [move for move in found.moves[1:CANDIDATES] if move.value is not None]
    return {
        "value": found.value,
        "proven": found.proven,
        "simulations": found.simulations,
        "variation": found.principal_variation,
        "why": explainer and _brief(explainer.value(line.state)),
        "moves": [
            {
                "move": move.move,
                "value": move.value,
                "share": move.visits / visits if visits else None,
                "prior": move.prior if visits else None,
                "why": explainer and _brief(explainer.move(line.state, line.read(move.move))),
            }
            for move in [found.moves[0], *tried]
        ],
    }


def warm_up(game: Game, data_dir: Path) -> None:
    """Compile or load the kernels that a first move and its analysis need."""
    line, rng = Line(game), np.random.default_rng(0)
    while line.mover == CHANCE and len(line.moves) < WARM_UP_PLIES:
        line.push(line.roll(rng))
    game.draw(line.state)
    if line.mover >= 0:
        for name in analysts(opponents(game, data_dir))[:1]:
            study(line, name, data_dir, Go(move_time_ms=WARM_UP_MS))
        line.push(line.roll(rng))


def _brief(explanation: Explanation) -> dict[str, Any]:
    """The base, the leading parts and the rest still add up to the output."""
    rest = explanation.parts[PARTS_SHOWN:]
    return {
        "output": explanation.output,
        "base": explanation.base,
        "parts": explanation.parts[:PARTS_SHOWN],
        "rest": sum(part.contribution for part in rest),
        "rest_count": len(rest),
    }


def _bot(game: Game, name: str, data_dir: Path) -> tuple[Thinker, Explainer | None]:
    if name in BASELINES:
        return _thinker(game, name, data_dir, 0), None
    generation = find_generation(game, name, data_dir)
    folder = generation.folder
    written = folder.path.stat().st_mtime_ns if folder else 0
    thinker = _thinker(game, generation.name, data_dir, written)
    return thinker, _explainer(game, folder, written) if folder else None


# `written` is part of each key, since `train --force` replaces a generation's models.


@lru_cache(maxsize=THINKERS_KEPT)
def _thinker(game: Game, name: str, data_dir: Path, written: int) -> Thinker:
    """Each request brings its own time. A player on a clock warms its agents up."""
    return Thinker(game, load_player(game, name, Limit(move_time_ms=WARM_UP_MS), data_dir))


@lru_cache(maxsize=4)
def _explainer(game: Game, folder: GenerationFolder, written: int) -> Explainer:
    return Explainer(game, folder)
