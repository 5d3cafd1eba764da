"""What records from earlier releases leave unsaid. All code that serves only them stands here.

A key that a record merely gained needs no code, if its default means "unknown".
"""

from contextlib import suppress

from gbdtbots.store.manifests import DamagedFileError
from gbdtbots.store.records import RunRecord
from gbdtbots.store.run import Run

FIRST_BUILT_IN_GAMES = "connect_four", "mnk", "quoridor", "tictactoe"
"""While runs did not say whose game they held, these were built in, and no user's game could be called so."""


def is_of_built_in_game(record: RunRecord) -> bool:
    if record.built_in is None:
        return record.game.partition(":")[0] in FIRST_BUILT_IN_GAMES
    return record.built_in


def name_opponent_models(run: Run, generation: int) -> None:
    """Add to an old gate record which models it met, so that a refit of those will void it."""
    record = run.gate(generation)
    if record and record.opponent_models is None:
        with suppress(DamagedFileError):
            record.opponent_models = run.model_checksums(record.opponent)
            run.save_gate(generation, record)
