"""How to give an outside GTP engine a time for each move. Some do not read `time_settings` as specified."""

import math

from gbdtbots.play.engines.dialects import Dialect, Plain

EDAX_SHORTEST_MS = 100
BENZENE = ("mohex", "wolve")


def clock_commands(engine: str, dialect: Dialect, move_time_ms: int) -> tuple[list[str], int]:
    """The commands for the engine of this `name`, and the milliseconds that they really give it."""
    if not isinstance(dialect, Plain):
        command = dialect.set_clock(move_time_ms)
        return [command] if command else [], move_time_ms
    engine = engine.strip().lower()
    if engine in BENZENE:
        settings = "use_time_management 0", f"max_time {move_time_ms / 1000:g}"
        return [f"param_{engine} {setting}" for setting in settings], move_time_ms
    if engine == "edax":
        # It takes the main time for each move's, in whole seconds, and has a least time of its own.
        seconds = round(move_time_ms / 1000)
        return [f"time_settings {seconds} {seconds} 1"], max(1000 * seconds, EDAX_SHORTEST_MS)
    return [dialect.set_clock(move_time_ms)], 1000 * math.ceil(move_time_ms / 1000)
