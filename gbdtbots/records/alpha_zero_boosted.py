"""The replays of cgreer/alpha-zero-boosted: two files for a game, each with one seat's search.

A game that it can play says what its action numbers mean, in its own module of this name.
"""

from collections.abc import Callable, Iterator
from typing import Annotated, Any, Literal, NamedTuple

import msgspec

from gbdtbots.errors import GbdtbotsError
from gbdtbots.game import Game
from gbdtbots.loading.discovery import companion_module
from gbdtbots.records.record import Place, Record, Rejection

MODULE = "alpha_zero_boosted"
MOST_WAITING = 256
"""Partners stand side by side in a folder, so few files wait for theirs."""

ActionId = Annotated[int, msgspec.Meta(ge=0, lt=1000)]


class _Action(msgspec.Struct):
    id: ActionId
    visit_count: Annotated[int, msgspec.Meta(ge=0, lt=2**53)]
    rewards_total: float


class _Position(msgspec.Struct):
    state: dict[str, Any]
    chosen_action_id: ActionId | None
    actions_considered: dict[str, _Action]


class _Settings(msgspec.Struct):
    agent_num: Literal[0, 1]
    species: str
    generation: int
    full_search_steps: int


class _File(msgspec.Struct):
    game_id: str
    outcomes: tuple[float, float]
    agent_settings: _Settings
    positions: list[_Position]


class _Search(NamedTuple):
    value: float
    policy: dict[str, float] | None


class _Half(NamedTuple):
    place: Place
    id: str
    seat: int
    player: str
    outcomes: tuple[float, float]
    moves: list[str]
    searches: dict[int, _Search]
    """By ply, for this seat's own moves."""


class Halves:
    """Joins the two files of each game."""

    def __init__(self, game: Game) -> None:
        self._game = game
        self._waiting: dict[str, _Half] = {}

    def add(self, place: Place, text: str) -> Iterator[Record | Rejection]:
        module = companion_module(self._game, MODULE)
        if module is None:
            raise GbdtbotsError(f"{self._game.name} cannot read the moves of alpha-zero-boosted.")
        try:
            half = _read_half(place, msgspec.json.decode(text, type=_File), module.move_text)
        except (KeyError, TypeError, ValueError, OverflowError) as error:
            raise GbdtbotsError(f"The replay is damaged ({type(error).__name__}: {error}).") from None
        partner = self._waiting.pop(half.id, None)
        if partner is None or partner.seat == half.seat:
            self._waiting[half.id] = half
            if len(self._waiting) > MOST_WAITING:
                yield _join([self._waiting.pop(next(iter(self._waiting)))])
        elif (partner.moves, partner.outcomes) == (half.moves, half.outcomes):
            yield _join([partner, half])
        else:
            yield Rejection(*place, f"Its moves or result differ from those of {partner.place.file}.")

    def unpaired(self) -> Iterator[Record | Rejection]:
        while self._waiting:
            yield _join([self._waiting.pop(next(iter(self._waiting)))])


def _read_half(place: Place, file: _File, move_text: Callable[[Any, int], str]) -> _Half:
    settings, moves, searches = file.agent_settings, list[str](), {}
    for ply, position in enumerate(file.positions):
        if position.chosen_action_id is None:
            break
        moves.append(move_text(position.state, position.chosen_action_id))
        visited = [action for action in position.actions_considered.values() if action.visit_count]
        # At the other seat's turns, the counts are left over from an earlier search.
        if visited and ply % 2 == settings.agent_num:
            visits = sum(action.visit_count for action in visited)
            policy = {move_text(position.state, action.id): float(action.visit_count) for action in visited}
            searches[ply] = _Search(
                round(sum(action.rewards_total for action in visited) / visits, 4),
                policy if visits >= settings.full_search_steps else None,
            )
    player = f"{settings.species}-{settings.generation}"
    return _Half(place, file.game_id, settings.agent_num, player, file.outcomes, moves, searches)


def _join(halves: list[_Half]) -> Record:
    first = halves[0]
    players = {half.seat: half.player for half in halves}
    searches = {ply: search for half in halves for ply, search in half.searches.items()}
    found = [searches.get(ply) for ply in range(len(first.moves))]
    return Record(
        first.place,
        first.moves,
        # It also scores a game as drawn when it merely stops it. The rules find the real draws.
        returns=first.outcomes if any(first.outcomes) else None,
        players=[players.get(seat, "") for seat in range(2)],
        values=[search.value if search else None for search in found],
        policies=[
            search.policy if search else None if ply % 2 in players else {move: 1}
            for ply, (search, move) in enumerate(zip(found, first.moves, strict=True))
        ],
        # A branched game copies its opening, unsearched, from another.
        opening=min(searches, default=0) if len(halves) == 2 or min(searches, default=0) > 1 else 0,
        id=first.id,
    )
