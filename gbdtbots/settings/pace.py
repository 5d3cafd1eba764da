"""Every size that depends on whether a game's rules are compiled or run in the interpreter."""

from collections.abc import Mapping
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
    rollout_simulations: int
    alphabeta_positions: int
    """For a move, where no limit is given."""
    alphabeta_nodes_at_once: int
    """This bounds the memory, and the time between two looks at the clock."""
    alphabeta_wave_growth: int
    baseline_costs: Mapping[str, int]
    """Roughly what a move costs, in simulations of a bot. By a clock, results would vary with the machine."""
    report_positions: int


COMPILED = Pace(
    species_table=None,
    search_width=512,
    chance_outcomes=36,
    match_chunk_games=32,
    rollout_simulations=64,
    alphabeta_positions=4000,
    alphabeta_nodes_at_once=512,
    alphabeta_wave_growth=8,
    baseline_costs={"random": 0, "rollout": 380, "alphabeta": 380},
    report_positions=40_000,
)
INTERPRETED = Pace(
    species_table="interpreted",
    search_width=4,
    chance_outcomes=6,
    match_chunk_games=8,
    rollout_simulations=12,
    alphabeta_positions=100,
    alphabeta_nodes_at_once=16,
    alphabeta_wave_growth=2,
    baseline_costs={"random": 40, "rollout": 450, "alphabeta": 200},
    report_positions=4_000,
)


def pace_of(game: Game) -> Pace:
    return COMPILED if game.compiled else INTERPRETED
