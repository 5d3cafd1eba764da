"""One recorded position, with the value model's reasons drawn on its board."""

from dataclasses import replace
from typing import NamedTuple

from markupsafe import Markup

from gbdtbots.game import Board, Game, Shape
from gbdtbots.models.explain import Explainer
from gbdtbots.models.places import Place
from gbdtbots.pipeline.samples.positions import walk
from gbdtbots.report.board_svg import board_svg, mark_svg
from gbdtbots.report.wording import in_words
from gbdtbots.store.generations import GenerationFolder
from gbdtbots.store.replays import Replay

PARTS_SHOWN, PATTERNS_SHOWN, PLACES_SHOWN = 4, 2, 12
HOW_FAR = 0.6
"""Into the game. By then a position has something to say, and is seldom decided."""


class Reason(NamedTuple):
    text: str
    contribution: float
    gainer: int | None
    """The seat that it speaks for. Outside a duel, what is bad for the mover is nobody's gain."""


class Explained(NamedTuple):
    ply: int
    mover: int
    boards: list[tuple[Markup, str]]
    """Each with a sentence on what is marked."""
    reasons: list[Reason]


def explained_position(game: Game, folder: GenerationFolder, replay: Replay) -> Explained | None:
    """None where the game draws no board, or no reason has a place on it."""
    plies = [ply for ply, seat in enumerate(replay.seats) if seat >= 0]
    if not plies:
        return None
    ply = plies[int(HOW_FAR * len(plies))]
    state, mover = walk(game, [replay]).states[ply : ply + 1], replay.seats[ply]
    if (board := game.draw(state)) is None:
        return None
    found, names = Explainer(game, folder).value(state), [f"player {seat + 1}" for seat in range(game.seats)]

    def gainer(contribution: float) -> int | None:
        return mover if contribution > 0 else 1 - mover if game.is_duel else None

    def cell(place: Place, contribution: float, strength: float) -> Markup:
        return mark_svg(replace(_cell_at(board, place), seat=gainer(contribution), text=""), strength)

    worded = (in_words(part, names, mover) for part in found.parts)
    texts = {part.feature: f"{part.description}: {part.value}" for part in worded}
    marked: list[tuple[list[Markup], str]] = []
    if part := next((part for part in found.parts if board.reasons.get(part.feature)), None):
        marked.append((list(map(mark_svg, board.reasons[part.feature])), texts[part.feature]))
    if places := [place for place in found.places[:PLACES_SHOWN] if place.contribution]:
        largest = abs(places[0].contribution)
        marks = [cell(place, place.contribution, abs(place.contribution) / largest) for place in places]
        marked.append((marks, "The cells that count most, each in the colour of the player that it helps"))
    by_name = {place.name: place for place in found.places}
    for pattern in found.patterns[:PATTERNS_SHOWN]:
        marks = [cell(by_name[name], pattern.contribution, 1) for name in pattern.cells]
        marked.append((marks, f"A pattern that adds {pattern.contribution:+.2f} for {names[mover]}"))
    if not marked:
        return None
    reasons = [
        Reason(texts[part.feature], part.contribution, gainer(part.contribution))
        for part in found.parts[:PARTS_SHOWN]
    ]
    return Explained(ply, mover, [(board_svg(board, text, marks), text) for marks, text in marked], reasons)


def _cell_at(board: Board, place: Place) -> Shape:
    x, y = place.x + place.width / 2, place.y + place.height / 2
    cells = (
        shape
        for shape in board.shapes
        if shape.kind in ("square", "hexagon", "hole")
        and 0 < x - shape.x < shape.width
        and 0 < y - shape.y < shape.height
    )
    return next(cells, Shape("square", place.x, place.y, place.width, place.height))
