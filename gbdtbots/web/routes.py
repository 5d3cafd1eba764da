"""The page's own JSON routes. They are internal, and may change in any release.

Each request carries its game's moves from the start, so none depends on an earlier one.
"""

from threading import Event
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request
from pydantic import BaseModel, ConfigDict, Field

from gbdtbots.loading.discovery import rules_text
from gbdtbots.play.arena.line import Line
from gbdtbots.play.arena.recorded import find_replay, line_of, steps_of
from gbdtbots.play.players.agent import Go
from gbdtbots.play.players.levels import LEVELS
from gbdtbots.progress import COMPILING
from gbdtbots.roster.opponents import analysts
from gbdtbots.settings.pace import pace_of
from gbdtbots.web import thinking
from gbdtbots.web.buttons import standing_buttons
from gbdtbots.web.catalog import Catalog
from gbdtbots.web.movetext import read_typed
from gbdtbots.web.turns import Turns
from gbdtbots.web.views import position_view, result_view, seat_names

PREFIX = "/internal"
MAX_THINKING_MS = 10_000
MAX_BODY_BYTES = 64 * 1024
MAX_NAME = 200
GAMES_A_PAGE = 50

Name = Annotated[str, Field(max_length=MAX_NAME)]
QueriedName = Annotated[str, Query(max_length=MAX_NAME)]
Count = Annotated[int, Query(ge=1)]


class GameQuery(BaseModel):
    model_config = ConfigDict(extra="forbid")
    game: Name


class LineQuery(GameQuery):
    moves: str = Field("", max_length=MAX_BODY_BYTES)


class PositionQuery(LineQuery):
    ply: int | None = Field(None, ge=0)
    seat: int | None = Field(None, ge=0)


class TextQuery(LineQuery):
    text: str = Field(max_length=MAX_BODY_BYTES)
    seat: int | None = Field(None, ge=0)


class ThinkingQuery(LineQuery):
    time: int = Field(1000, ge=1, le=MAX_THINKING_MS)

    def go(self, stop: Event, threads: int) -> Go:
        return Go(move_time_ms=self.time, stop=stop, threads=threads)


class MoveQuery(ThinkingQuery):
    player: Name | None = None
    dice: int = Field(0, ge=0, lt=2**53)


class AnalysisQuery(ThinkingQuery):
    player: Name
    played: Name | None = None
    foresee: bool = False


class ReviewQuery(LineQuery):
    player: Name
    played: Name | None = None


def internal_routes(catalog: Catalog, threads: int) -> APIRouter:
    router, turns, data = APIRouter(prefix=PREFIX, include_in_schema=False), Turns(), catalog.data

    def follow(query: LineQuery, player: str | None = None) -> Line:
        game = catalog.game(query.game)
        if player is not None:
            catalog.require_player(game, player)
        line = Line(game)
        line.read_line(query.moves)
        return line

    @router.get("/games")
    def games() -> list[str]:
        return list(catalog.games)

    @router.get("/progress")
    async def progress() -> str:
        return COMPILING.text

    @router.get("/game")
    def describe(game: QueriedName) -> Any:
        rules = catalog.game(game)
        players = catalog.players(rules)
        return {
            "name": rules.name,
            "seats": seat_names(rules),
            "marks": rules.marks,
            "duel": rules.is_duel,
            "chance": rules.has_chance,
            "buttons": standing_buttons(rules),
            "hidden": rules.has_hidden_information,
            "players": players,
            "levels": [level.title for level in LEVELS.values()],
            "rules": rules_text(rules),
            "analysts": analysts(players),
        }

    @router.post("/position")
    def position(query: PositionQuery) -> Any:
        return position_view(follow(query), query.ply, query.seat)

    @router.post("/read")
    def read(query: TextQuery) -> Any:
        tree, is_new = read_typed(catalog.game(query.game), query.moves, query.text, query.seat)
        return {"moves": [move._asdict() for move in tree.moves], "fault": tree.fault, "is_new_game": is_new}

    @router.post("/warm")
    async def warm(query: GameQuery, request: Request) -> None:
        game = catalog.game(query.game)
        await turns.take(request, game, lambda stop: thinking.warm_up(game, data))

    @router.post("/move")
    async def move(query: MoveQuery, request: Request) -> Any:
        def work(stop: Event) -> Any:
            line = follow(query, query.player)
            return thinking.reply(line, query.player, data, query.go(stop, threads), query.dice)

        return await turns.take(request, catalog.game(query.game), work)

    @router.post("/analysis")
    async def analysis(query: AnalysisQuery, request: Request) -> Any:
        def work(stop: Event) -> Any:
            line = follow(query, query.player)
            return thinking.study(
                line, query.player, data, query.go(stop, threads), query.played, query.foresee
            )

        return await turns.take(request, catalog.game(query.game), work)

    @router.post("/review")
    async def review(query: ReviewQuery, request: Request) -> Any:
        def work(stop: Event) -> Any:
            line = follow(query, query.player)
            go = Go(pace_of(line.game).review_simulations, MAX_THINKING_MS, stop=stop)
            return thinking.study(line, query.player, data, go, query.played)

        return await turns.take(request, catalog.game(query.game), work)

    @router.get("/batches")
    def batches(game: QueriedName) -> Any:
        return catalog.batches(catalog.game(game))

    @router.get("/replays")
    def replays(game: QueriedName, species: QueriedName, batch: Count, page: Count = 1) -> Any:
        rules = catalog.game(game)
        summaries = catalog.summaries(rules, species, batch)
        return {
            "pages": -(-len(summaries) // GAMES_A_PAGE),
            "games": [
                vars(summary) | {"result": result_view(rules, summary.returns, "")}
                for summary in summaries[(page - 1) * GAMES_A_PAGE : page * GAMES_A_PAGE]
            ],
        }

    @router.get("/replay")
    def replay(game: QueriedName, species: QueriedName, batch: Count, number: Count) -> Any:
        rules = catalog.game(game)
        found = find_replay(catalog.files(rules, species, batch), str(number))
        return {
            "players": found.players,
            "line": position_view(line_of(rules, found), None, None)["line"],
            "steps": steps_of(found),
            "result": result_view(rules, found.returns, found.ending),
        }

    return router
