"""Records in JSON: this project's replays, and those of alpha-zero-boosted."""

from collections.abc import Iterator
from typing import Any

import msgspec

from gbdtbots.errors import GbdtbotsError
from gbdtbots.game import Game
from gbdtbots.importing.alpha_zero_boosted import Halves
from gbdtbots.importing.record import Place, Record, Rejection
from gbdtbots.store.manifests import refuse_newer
from gbdtbots.store.replays import Replay


class _Glance(msgspec.Struct):
    """Enough to tell the formats apart."""

    version: int = 0
    game: Any = None
    environment_name: Any = None


class Documents:
    def __init__(self, game: Game) -> None:
        self._game = game
        self._halves = Halves(game)

    def read(self, place: Place, text: str) -> Iterator[Record | Rejection]:
        try:
            glance = msgspec.json.decode(text, type=_Glance)
            name = glance.environment_name or glance.game
            if name is None:
                yield Rejection(*place, "This JSON is a replay of neither gbdtbots nor alpha-zero-boosted.")
            elif name != self._game.name:
                yield Rejection(*place, f"This is a game of {name!s:.60}, not of {self._game.name}.")
            elif glance.environment_name:
                yield from self._halves.add(place, text)
            else:
                refuse_newer(glance.version, "The replay")
                yield self._from_replay(place, msgspec.json.decode(text, type=Replay))
        except (msgspec.DecodeError, RecursionError) as error:
            yield Rejection(*place, f"The replay is damaged or cut short ({error}).")
        except GbdtbotsError as error:
            yield Rejection(*place, str(error))

    def unpaired(self) -> Iterator[Record | Rejection]:
        return self._halves.unpaired()

    def _from_replay(self, place: Place, replay: Replay) -> Record:
        # A game between players that do not search has no figures, and then its moves are the target.
        searched = any(replay.policies)
        return Record(
            place,
            replay.moves,
            returns=replay.returns,
            players=replay.players[: self._game.seats],
            values=replay.values,
            policies=replay.policies if searched or replay.generation else [],
            opening=replay.opening,
            id=replay.id,
            parent=replay.parent,
        )
