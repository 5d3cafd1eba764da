"""How fair a game is, judged by one player's games against itself from the real start."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from statistics import fmean

import numpy as np

from gbdtbots.game import CHANCE, Game
from gbdtbots.notation.lines import legal_texts
from gbdtbots.play.arena.games import Table, play_games
from gbdtbots.play.arena.match import Match
from gbdtbots.play.arena.scoring import Outcome, outcome_of, score_with_interval
from gbdtbots.play.players.agent import Player
from gbdtbots.play.players.baselines import RandomPlayer
from gbdtbots.progress import Progress
from gbdtbots.seeds import seeded
from gbdtbots.settings.pace import pace_of
from gbdtbots.store.replays import Replay
from gbdtbots.workers import Workers

FEWEST_GAMES_A_MOVE = 6
SIDE_MATCH_SHARE = 4
"""A match that gauges the player or the weight of skill has this many times fewer games."""
LEAST_SCORE_AGAINST_RANDOM = 0.8
MOST_STOPPED = 0.2


@dataclass(frozen=True)
class SeatScore:
    score: float
    """The share of the other seats that it beat, a tie counting half."""
    low: float
    high: float
    win_rate: float
    """How often it alone came first."""
    mean_return: float


@dataclass(frozen=True)
class FirstMove:
    move: str
    score: float
    """For the seat that makes it."""
    low: float
    high: float
    games: int


@dataclass(frozen=True)
class Comparison:
    player: str
    opponent: str
    games: int
    score: float
    elo: float
    elo_high: float
    """The upper end of its 95% interval."""


@dataclass(frozen=True)
class Balance:
    game: str
    player: str
    games: int
    distinct_games: int
    seats: list[SeatScore]
    draw_rate: float
    mean_game_length: float
    """In the seats' moves, without those of chance."""
    first_moves: list[FirstMove]
    """The best first. Empty where chance begins the game."""
    strength: list[Comparison]
    """The player against fixed opponents."""
    skill_steps: list[Comparison]
    skill_elo: float
    """The sum of the steps, which lead from random play up to the player."""
    ply_limit_rate: float
    """The share of the games from the start that `max_plies` ended."""
    ply_limit_game: list[str] | None
    """The moves of one of them."""
    doubt: str | None
    """Why these games allow no conclusion about the seats, as a clause."""


@dataclass(frozen=True)
class Study:
    game: Game
    player: Player
    games: int
    seed: int
    workers: Workers
    progress: Progress

    def balance(self, baselines: Sequence[Player], ladder: Sequence[Player]) -> Balance:
        """`ladder` holds the weaker players, from `random` up."""
        replays = self._self_play("from the start", [[]] * self.games)
        outcomes = [[outcome_of([replay], seat) for replay in replays] for seat in range(self.game.seats)]
        first_moves = self._first_moves()
        steps = [self._compare(upper, lower) for lower, upper in pairwise([*ladder, self.player])]
        strength = [self._compare(self.player, baseline) for baseline in baselines]
        stopped = [replay.moves for replay in replays if replay.was_stopped_at(self.game.max_plies)]
        return Balance(
            game=self.game.name,
            player=self.player.name,
            games=self.games,
            distinct_games=len({outcome.moves_digest for outcome in outcomes[0]}),
            seats=list(map(_seat_score, outcomes)),
            draw_rate=fmean(all(o.points == 0.5 for o in game) for game in zip(*outcomes, strict=True)),
            mean_game_length=fmean(sum(seat != CHANCE for seat in replay.seats) for replay in replays),
            first_moves=first_moves,
            strength=strength,
            skill_steps=steps,
            skill_elo=sum(step.elo for step in steps),
            ply_limit_rate=len(stopped) / self.games,
            ply_limit_game=stopped[0] if stopped else None,
            doubt=_doubt(strength, len(stopped) / self.games),
        )

    def _first_moves(self) -> list[FirstMove]:
        """Each is played in turn, since a good player would never try the bad ones."""
        start = self.game.start(1)
        if (mover := int(self.game.movers(start)[0])) < 0:
            return []
        alike = _alike_first_moves(self.game)
        tried = sorted(set(alike.values()))
        each = min(self.games, max(FEWEST_GAMES_A_MOVE, 2 * self.games // len(tried)))
        replays = self._self_play("first moves", [[move] for move in tried for _ in range(each)])
        played = {move: replays[place * each : (place + 1) * each] for place, move in enumerate(tried)}
        scores = {
            move: score_with_interval([outcome_of([replay], mover) for replay in games])
            for move, games in played.items()
        }
        legal = legal_texts(self.game, start)
        # Where one seat wins nearly always, many moves tie. The player's own estimates then decide the order.
        ranks = {move: (scores[move][0], _first_estimate(played[move], mover)) for move in tried}
        ranked = sorted(legal, key=lambda text: ranks[alike[legal[text]]], reverse=True)
        return [FirstMove(text, *scores[alike[legal[text]]], each) for text in ranked]

    def _self_play(self, label: str, openings: list[list[int]]) -> list[Replay]:
        game = self.game
        tables = [Table(str(number), [0] * game.seats, line) for number, line in enumerate(openings)]
        size = 1 if self.player.one_game_at_a_time else pace_of(game).match_chunk_games

        def task(start: int) -> partial[list[Replay]]:
            rng = seeded(self.seed, label, start)
            return partial(play_games, game, [self.player], tables[start : start + size], rng)

        chunks = {}
        with self.progress.task(f"{game.name}, {label}", len(tables), "games") as advance:
            for start, replays in self.workers.run(range(0, len(tables), size), task):
                chunks[start] = replays
                advance(len(replays))
        return [replay for start in sorted(chunks) for replay in chunks[start]]

    def _compare(self, player: Player, opponent: Player) -> Comparison:
        games = -(-self.games // (SIDE_MATCH_SHARE * self.game.seats)) * self.game.seats
        result = Match(self.game, player, opponent, games, self.seed).play(self.workers, self.progress)
        return Comparison(player.name, opponent.name, games, result.score, result.elo, result.elo_high)


def _doubt(strength: list[Comparison], ply_limit_rate: float) -> str | None:
    if ply_limit_rate > MOST_STOPPED:
        return f"{ply_limit_rate:.0%} of the games did not end"
    for met in strength:
        if met.score < LEAST_SCORE_AGAINST_RANDOM if met.opponent == RandomPlayer.name else met.elo_high < 0:
            return f"{met.player} is too weak to judge: it scored {met.score:.0%} against {met.opponent}"
    return None


def _seat_score(outcomes: list[Outcome]) -> SeatScore:
    return SeatScore(
        *score_with_interval(outcomes),
        win_rate=fmean(outcome.points == 1 for outcome in outcomes),
        mean_return=fmean(outcome.returns[outcome.seat] for outcome in outcomes),
    )


def _alike_first_moves(game: Game) -> dict[int, int]:
    """For each first move, the lowest that a symmetry of the starting position turns it into."""
    start = game.start(1)
    moves = game.legal_moves(start).moves
    images = [
        game.transform_moves(start.repeat(len(moves)), moves, symmetry)
        for symmetry in range(game.symmetries)
        if game.text_board(game.transform(start, symmetry)) == game.text_board(start)
    ]
    return dict(zip(moves.tolist(), np.min([moves, *images], axis=0).tolist(), strict=True))


def _first_estimate(replays: list[Replay], seat: int) -> float:
    def first(replay: Replay) -> float:
        own = (value for mover, value in zip(replay.seats, replay.values, strict=True) if mover == seat)
        return next((value for value in own if value is not None), 0.0)

    return fmean(map(first, replays))
