"""Episodes of Kaggle's ConnectX. Each step holds both agents' states after one agent's action."""

from itertools import pairwise
from typing import Any

import msgspec

from gbdtbots.game import Game
from gbdtbots.game.results import returns_of
from gbdtbots.notation.words import known_names
from gbdtbots.records.record import Place, Record, Rejection

EPISODE_KEYS = {"configuration", "steps"}
COLUMNS = 7
USUAL_BOARD = {"columns": COLUMNS, "rows": 6, "inarow": 4}
IN_PLAY = ("ACTIVE", "INACTIVE", "DONE")
FORFEITS = ("ERROR", "TIMEOUT", "INVALID")


class _Agent(msgspec.Struct):
    status: str
    action: Any = None
    reward: float | None = None


class _Info(msgspec.Struct):
    names: list[str | None] = msgspec.field(default=[], name="TeamNames")


class _Episode(msgspec.Struct):
    configuration: dict[str, Any]
    steps: list[tuple[_Agent, _Agent]]
    name: str = "connectx"
    info: _Info = msgspec.field(default_factory=_Info)


def episode_record(game: Game, place: Place, text: str) -> Record | Rejection:
    episode = msgspec.json.decode(text, type=_Episode)
    board = {key: episode.configuration.get(key, usual) for key, usual in USUAL_BOARD.items()}
    if episode.name != "connectx" or board != USUAL_BOARD:
        return Rejection(*place, "Of Kaggle's episodes, only ConnectX with four in a row on 7 by 6 is read.")
    if set(known_names(game)) != {str(column + 1) for column in range(COLUMNS)}:
        return Rejection(*place, f"This is a Kaggle episode of Connect Four, not of {game.name}.")
    record = Record(place, [], players=[name or "" for name in episode.info.names])
    for before, after in pairwise(episode.steps):
        seat = len(record.moves) % 2
        if before[seat].status != "ACTIVE" or (agent := after[seat]).status not in (*IN_PLAY, *FORFEITS):
            return Rejection(*place, f"The agents' status is out of order at step {len(record.moves) + 1}.")
        if agent.status in FORFEITS:
            record.returns = returns_of(game, 1 - seat)
            return record
        record.moves.append(str(agent.action + 1) if type(agent.action) is int else repr(agent.action))
    first, second = (agent.reward for agent in episode.steps[-1]) if episode.steps else (None, None)
    if first is not None and second is not None and first != second:
        record.returns = returns_of(game, int(second > first))
    return record
