"""Every size that depends on whether a game's rules are compiled or run in the interpreter."""

from typing import NamedTuple

from gbdtbots.game import Game


class Pace(NamedTuple):
    species_table: str | None
    """The table of a species file that applies on top of its general settings."""
    search_width: int
    """Most leaves of one tree in a step. In the interpreter a wide step saves little and delays a stop."""
    chance_outcomes: int
    """Most outcomes that are valued for a new leaf at which chance moves. Of more, these are a sample."""
    match_chunk_games: int
    fewest_games_a_worker: int
    """In a batch of `--minutes`. With fewer side by side, the steps of a search are too small to be fast."""
    timed_chunk_games: int
    """`--minutes` lets chunks grow to this size, even if the species' own are smaller."""
    fewest_gate_games: int
    """Under `--minutes`."""
    cheap_rating_cost: int
    """Rating games that cost this many simulations a move between them are too cheap to save on."""
    balance_simulations: int | None
    """For the bot that `balance` plays. None leaves it its own."""
    review_simulations: int
    """For each move of a game's review in the browser. By a clock, a busy machine would slight some moves."""
    rollout_simulations: int
    alphabeta_positions: int
    """For a move, where no limit is given."""
    alphabeta_nodes_at_once: int
    """This bounds the memory, and the time between two looks at the clock."""
    alphabeta_wave_growth: int
    first_baseline_games: int
    """In a run's first match with a baseline, whose cost is not known yet."""
    report_positions: int
    witness_plies: int
    """Of the games that a model keeps, to tell whether its features have changed."""


COMPILED = Pace(
    species_table=None,
    search_width=512,
    chance_outcomes=8,
    match_chunk_games=32,
    fewest_games_a_worker=128,
    timed_chunk_games=256,
    fewest_gate_games=16,
    cheap_rating_cost=1600,
    balance_simulations=600,
    review_simulations=3000,
    rollout_simulations=64,
    alphabeta_positions=4000,
    alphabeta_nodes_at_once=512,
    alphabeta_wave_growth=8,
    first_baseline_games=8,
    report_positions=40_000,
    witness_plies=12_000,
)
INTERPRETED = Pace(
    species_table="interpreted",
    search_width=4,
    chance_outcomes=6,
    match_chunk_games=8,
    fewest_games_a_worker=16,
    timed_chunk_games=1,
    fewest_gate_games=8,
    cheap_rating_cost=0,
    balance_simulations=None,
    review_simulations=300,
    rollout_simulations=12,
    alphabeta_positions=100,
    alphabeta_nodes_at_once=16,
    alphabeta_wave_growth=2,
    first_baseline_games=2,
    report_positions=4_000,
    witness_plies=2_400,
)


def pace_of(game: Game) -> Pace:
    return COMPILED if game.compiled else INTERPRETED
