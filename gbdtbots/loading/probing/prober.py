"""From what an author declares, and what random play shows, to a game's description."""

from copy import copy
from dataclasses import replace

import numpy as np

from gbdtbots.errors import GbdtbotsError
from gbdtbots.features.adapted import AdaptedGame, declared_description
from gbdtbots.features.grids.board import GridBoard
from gbdtbots.features.grids.lattice import IDENTITY, TURN_NAMES, images_of
from gbdtbots.features.regions import region_image
from gbdtbots.game import CHANCE, OVER, Game, Grid
from gbdtbots.game.description import SEAT, CardTable, Description, FieldReading, GridTraits, MoveForm, Turn
from gbdtbots.game.played import Positions
from gbdtbots.loading.probing.random_play import habit_games, random_games
from gbdtbots.loading.probing.symmetries import Breaks, tested
from gbdtbots.loading.probing.traits import first_traits

FIRST_GAMES, FIRST_PLIES = 24, 8000
MOVES_TRIED = 10_000
HABIT_PLIES = {True: 12_000, False: 1_000}
"""For compiled rules, and for those in the interpreter."""


class BrokenSymmetryError(GbdtbotsError):
    """A symmetry that the author declared does not hold."""


def first_games(game: Game) -> Positions:
    return random_games(game, FIRST_GAMES, FIRST_PLIES)


def move_form(game: Game, games: Positions, parts: int = 1, words: tuple[str, ...] = ()) -> MoveForm:
    states, _ = games.decisions()
    mean_count = float(np.diff(game.legal_moves(states).offsets).mean())
    if not game.compiled:
        return MoveForm(parts, words, mean_count)
    states = states[:: 1 + int(len(states) * mean_count) // MOVES_TRIED]
    legal, best = game.legal_moves(states), np.float32(game.return_range[1])
    owners = legal.owners()
    children = game.apply(states[owners], legal.moves)
    results = game.returns(children)[np.arange(len(owners)), game.movers(states)[owners]]
    winning = owners[(game.movers(children) == OVER) & (results == best)]
    return MoveForm(parts, words, mean_count, len(np.unique(winning)) / len(states))


def proposed_reading(name: str, shape: tuple[int, ...] | None, seats: int) -> FieldReading:
    """A list as long as there are seats is taken to have an entry for each."""
    return FieldReading(name, shape, (SEAT,) if shape and shape[0] == seats > 1 else ())


def settle(
    game: AdaptedGame,
    games: Positions,
    moves: MoveForm,
    fields: tuple[FieldReading, ...] = (),
    cards: tuple[CardTable, ...] = (),
    meanings: tuple[tuple[str, str], ...] = (),
    names: tuple[tuple[str, tuple[str, ...]], ...] = (),
    symmetries: tuple[Turn, ...] | None = None,
) -> None:
    """Describe `game`, which has played these random `games`. The other arguments are what is known."""
    has_chance, board = game.has_chance or bool((games.seats == CHANCE).any()), copy(game.bare_board)
    known = replace(declared_description(game), has_chance=has_chance, moves=moves)
    first = first_traits(board, games) if board else None
    game.thing_names = dict(names)
    game.board = board  # which names the moves in a message
    undeclared = tuple(proposed_reading(field.name, field.shape, game.seats) for field in fields)
    game.first_guess = with_grid(replace(known, fields=undeclared), first)
    traits = _tried_harder(board, games, symmetries) if board else None
    game.describe(with_grid(replace(known, fields=fields, cards=cards, meanings=meanings), traits))


def with_grid(description: Description, traits: GridTraits | None) -> Description:
    count = len(traits.symmetries) if traits and description.symmetries == 1 else description.symmetries
    return replace(description, grid=traits, symmetries=count)


def _tried_harder(board: GridBoard, games: Positions, declared: tuple[Turn, ...] | None) -> GridTraits:
    """Many more games, by players with habits, try the symmetries that are declared or proposed."""
    if declared is not None:
        board.traits = replace(
            board.traits, symmetries=declared, whole_symmetries=declared, declared_symmetries=True
        )
        board.traits, _ = held_to(board, games)
    if board.grid.regions:
        board.traits = _with_regions(board.traits, board.grid)
    if len(board.traits.symmetries) == 1:
        return board.traits
    count = HABIT_PLIES[board.game.compiled] * len(games.finals) // len(games.states) + 1
    try:
        more = habit_games(board.game, board, count)
    except (
        GbdtbotsError
    ):  # a fault on a rare line is for `check` to report, and must not lock stored bots out
        return board.traits
    return held_to(board, more)[0]


def _with_regions(traits: GridTraits, grid: Grid) -> GridTraits:
    """Only a turn that sends regions to regions can be a symmetry or a view."""
    kept = {turn for turn, image in images_of(grid).items() if region_image(grid.regions, image)}
    return replace(
        traits,
        regions=tuple(map(tuple, grid.regions)),
        symmetries=tuple(turn for turn in traits.symmetries if turn in kept),
        whole_symmetries=tuple(turn for turn in traits.whole_symmetries if turn in kept),
        views=tuple(turn if turn in kept else IDENTITY for turn in traits.views),
    )


def held_to(board: GridBoard, games: Positions) -> tuple[GridTraits, Breaks]:
    """The board's traits less the proposed symmetries that these games break. Declared ones must hold."""
    traits, breaks = tested(board, games)
    if breaks and traits.declared_symmetries:
        raise BrokenSymmetryError(
            f"{board.game.name} declares symmetries that do not all hold. {told(board, games, breaks)}\n"
            "Mend the rules, or take it out of `symmetries`."
        )
    return traits, breaks


def told(board: GridBoard, games: Positions, breaks: Breaks) -> str:
    turn = min(breaks, key=lambda turn: games.plies[breaks[turn]])
    moves = " ".join(games.line(board.game, breaks[turn]))
    return f"Under {TURN_NAMES[turn]}, these moves do not play alike: {moves}"
