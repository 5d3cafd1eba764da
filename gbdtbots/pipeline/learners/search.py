"""AlphaZero's way: a search plays, and the models learn what it found."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from msgspec import UNSET

from gbdtbots.game import Game
from gbdtbots.models.bot import Models, Scorer
from gbdtbots.notation.lines import follow
from gbdtbots.pipeline.learners.learner import Fitter, Learner, PlayGames
from gbdtbots.pipeline.samples.labels import Labeller, SearchLabels
from gbdtbots.pipeline.samples.selection import Examples, select_rows
from gbdtbots.pipeline.samples.window import Window
from gbdtbots.play.arena.games import Table, play_games
from gbdtbots.play.arena.openings import even_openings
from gbdtbots.play.players.agent import Limit, Player
from gbdtbots.play.players.searching import BotPlayer
from gbdtbots.search.evaluator import require_searchable
from gbdtbots.settings.species import is_solitaire
from gbdtbots.store.records import BatchRecord
from gbdtbots.store.replays import Replay
from gbdtbots.store.run import Run


class SearchLearner(Learner):
    searches = True
    lesson_without_result = "the policy only"

    def require_playable(self, game: Game, who: str) -> None:
        require_searchable(game, who)

    def player(self, name: str, bot: Models, limit: Limit) -> Player:
        self.require_playable(bot.game, name)
        return BotPlayer(
            name, bot, self.settings.search, limit.or_simulations(self.settings.search.simulations)
        )

    def self_play(self, run: Run, generation: int, record: BatchRecord) -> PlayGames:
        return partial(self._play, run.player_name(generation), Models.of(run, generation))

    def labellers(self, run: Run, batches: Sequence[int], generation: int) -> dict[int, Labeller]:
        return dict.fromkeys(batches, SearchLabels(self.settings.samples))

    def fit_moves(self, run: Run, generation: int, window: Window, value: Scorer, fit: Fitter) -> None:
        fit("policy", Examples("softmax", *select_rows(window, "policy", self.settings, run.seed)))

    def _play(self, name: str, bot: Models, ids: list[str], rng: np.random.Generator) -> list[Replay]:
        """The champion in every seat."""
        game, self_play = bot.game, self.settings.self_play
        player = BotPlayer(name, bot, self.settings.search, Limit(), exploring=self_play)
        seating, unused = [0] * game.seats, iter(ids)
        branches = int(len(ids) * self_play.branch_share)

        openings = even_openings(
            game, bot, len(ids) - branches, self_play.random_opening_plies, self_play.opening_draws, rng
        )
        tables = [Table(next(unused), seating, line) for line in openings]
        replays = play_games(game, [player], tables, rng, judge=bot)
        if branches:
            surprises = sorted(
                ((_surprise(game, replay), replay) for replay in replays), key=lambda item: item[0]
            )
            tables = [
                Table(next(unused), seating, follow(game, parent.moves[:ply])[1], parent.id)
                for (_, ply), parent in surprises[-branches:]
            ]
            replays += play_games(game, [player], tables, rng, judge=bot)
        if bot.value is None and not game.zero_sum and not is_solitaire(game):
            # An untrained bot expects the middle of the return range, which real returns may be far from.
            # In a solitaire that hope is of use: it teaches the first model to stay in the game.
            for replay in replays:
                replay.values, replay.seat_values, replay.luck = [None] * len(replay.moves), UNSET, UNSET
        return replays


def _surprise(game: Game, replay: Replay) -> tuple[float, int]:
    """How far the result fell from the estimate that it contradicted most, and that estimate's ply."""
    results = game.scaled(np.array(replay.returns, np.float32))[replay.seats]
    gaps = np.nan_to_num(np.abs(np.array(replay.values, np.float32) - results), nan=-1)
    return float(gaps.max()), int(gaps.argmax())
