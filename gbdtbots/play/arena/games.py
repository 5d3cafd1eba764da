"""Play many games side by side, and record them. Self-play and matches both come through here."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gbdtbots.errors import GbdtbotsError, ResignedError
from gbdtbots.game import CHANCE, OVER, Floats, Game, States
from gbdtbots.game.results import returns_after_resigning
from gbdtbots.loading.discovery import is_built_in
from gbdtbots.play.players.agent import Agent, Choices, Player, Tables, Turn
from gbdtbots.play.players.random_moves import outcomes_at
from gbdtbots.search.chance import prospects
from gbdtbots.search.evaluator import Evaluator
from gbdtbots.store.replays import Replay

LUCK_OUTCOMES = 36
"""A roll's luck is measured against at most this many outcomes. Once a move, that costs little."""


class Table(NamedTuple):
    id: str
    seating: Sequence[int]
    """For each seat, an index into the players."""
    opening: Sequence[int] = ()
    """Moves that are made for the players."""
    parent: str | None = None
    dice: int | None = None
    """Tables with the same seed here get the same rolls, in the same order."""


def play_games(
    game: Game,
    players: Sequence[Player],
    tables: Sequence[Table],
    rng: np.random.Generator,
    judge: Evaluator | None = None,
) -> list[Replay]:
    """By the values of a `judge`, the replays record the luck of each of chance's moves."""
    with ExitStack() as stack:
        agents = []
        for player in players:
            agents.append(player.agent(game, len(tables), rng))
            stack.callback(agents[-1].close)
        hall = _Hall(game, tables, [_blank_replay(game, players, table) for table in tables], judge)
        hall.open()
        hall.play(agents, rng)
        return hall.replays


def play_match_games(
    game: Game, players: Sequence[Player], tables: Sequence[Table], rng: np.random.Generator
) -> list[Replay]:
    """As `play_games`, for two players. Where there is one seat, each table gives a replay for each."""
    if game.seats == 1:
        tables = [
            table._replace(id=f"{table.id}-{player}", seating=[player])
            for table in tables
            for player in range(2)
        ]
    return play_games(game, players, tables, rng)


def past_max_plies(game: Game) -> GbdtbotsError:
    return GbdtbotsError(
        f"A game of {game.name} went on past its max_plies of {game.max_plies}. "
        "Raise that limit, or make the rules end the game."
    )


def _blank_replay(game: Game, players: Sequence[Player], table: Table) -> Replay:
    return Replay(
        id=table.id,
        game=game.name,
        built_in=is_built_in(game),
        players=[players[index].name for index in table.seating],
        parent=table.parent,
        opening=len(table.opening),
        returns=None,
        moves=[],
        seats=[],
        values=[],
        policies=[],
    )


@dataclass
class _Hall:
    game: Game
    tables: Sequence[Table]
    replays: list[Replay]
    judge: Evaluator | None
    states: States = field(init=False)
    histories: list[list[int]] = field(init=False)
    expected: Floats = field(init=False)
    """[tables, seats]: each seat's value before chance began to move, or NaN."""

    def open(self) -> None:
        self.states = self.game.start(len(self.tables))
        self.histories = [[] for _ in self.tables]
        self.expected = np.full((len(self.tables), self.game.seats), np.nan, np.float32)
        lengths = np.array([len(table.opening) for table in self.tables])
        for ply in range(lengths.max()):
            at = np.flatnonzero(lengths > ply)
            self._record(
                at, Choices(np.array([self.tables[table].opening[ply] for table in at.tolist()], np.int32))
            )

    def play(self, agents: Sequence[Agent], rng: np.random.Generator) -> None:
        seating = np.array([table.seating for table in self.tables])
        live = np.arange(len(self.tables))
        dice = [
            rng if table.dice is None else np.random.default_rng(table.dice)
            for table in (self.tables if self.game.has_chance else ())
        ]
        while len(live):
            movers = self.game.movers(self.states[live])
            if len(at := live[movers == CHANCE]):
                # Chance goes first, so that the agents get all tables at once.
                self._roll(at, np.array([dice[table].random() for table in at.tolist()]), rng)
                continue
            if len(over := live[movers == OVER]):
                self._finish(over)
                for agent in agents:
                    agent.leave(over)
            seated = live[movers >= 0]
            to_move = seating[seated, movers[movers >= 0]]
            for index, agent in enumerate(agents):
                if len(at := seated[to_move == index]):
                    try:
                        self._record(
                            at, agent.think(Turn(at, self.states[at], [self.histories[t] for t in at]))
                        )
                    except ResignedError:  # only an outside engine resigns, and it plays one game at a time
                        self._resign(int(at[0]))
                        return
            live = live[movers != OVER]

    def _roll(self, at: Tables, places: NDArray[np.float64], rng: np.random.Generator) -> None:
        """Several moves of chance in a row, such as a deal, get one figure for their luck, at the last."""

        def worth(tables: Tables) -> Floats:
            assert self.judge is not None
            return prospects(
                self.game, self.judge, self.states[tables], LUCK_OUTCOMES, rng.random(len(tables))
            ).values

        if self.judge and len(beginning := at[np.isnan(self.expected[at, 0])]):
            self.expected[beginning] = worth(beginning)
        self._record(at, Choices(outcomes_at(self.game, self.states[at], places)))
        if self.judge and len(done := at[self.game.movers(self.states[at]) != CHANCE]):
            self._annotate(done, "luck", worth(done) - self.expected[done])
            self.expected[done] = np.nan

    def _annotate(self, at: Tables, name: str, rows: Floats) -> None:
        """Give the latest move of each table an entry in a list that only some replays have."""
        for table, row in zip(at.tolist(), rows.astype(float).round(4).tolist(), strict=True):
            _padded(self.replays[table], name)[-1] = row

    def _record(self, at: Tables, choices: Choices) -> None:
        game, states, blank = self.game, self.states[at], [None] * len(at)
        columns = zip(
            at.tolist(),
            choices.moves.tolist(),
            game.move_texts(states, choices.moves),
            game.movers(states).tolist(),
            blank if choices.values is None else choices.values.astype(float).round(4).tolist(),
            choices.policies or blank,
            [0] * len(at) if choices.simulations is None else choices.simulations.tolist(),
            strict=True,
        )
        for table, move, text, seat, value, policy, simulations in columns:
            replay = self.replays[table]
            self.histories[table].append(move)
            replay.moves.append(text)
            replay.seats.append(seat)
            replay.values.append(value)
            replay.policies.append(policy)
            replay.simulations += simulations
            if len(replay.moves) > game.max_plies:
                raise past_max_plies(game)
        if choices.seat_values is not None:
            self._annotate(at, "seat_values", choices.seat_values)
        self.states[at] = game.apply(states, choices.moves)

    def _resign(self, table: int) -> None:
        loser, replay = int(self.game.movers(self.states[table : table + 1])[0]), self.replays[table]
        replay.returns = returns_after_resigning(self.game, loser)
        replay.ending = "resigned"

    def _finish(self, over: Tables) -> None:
        for table, returns in zip(over, self.game.returns(self.states[over]).tolist(), strict=True):
            self.replays[table].returns = returns
            self.replays[table].ending = self.game.ending(self.states[table : table + 1])
            for name in "luck", "seat_values":
                if getattr(self.replays[table], name):
                    _padded(self.replays[table], name)


def _padded(replay: Replay, name: str) -> list[list[float] | None]:
    """That list of the replay, brought to an entry for each move."""
    entries = getattr(replay, name) or []
    entries += [None] * (len(replay.moves) - len(entries))
    setattr(replay, name, entries)
    return entries
