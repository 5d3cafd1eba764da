"""The arguments of UCI's `go`. A GUI waits for a move whatever it sent, so none is refused."""

import re
from collections.abc import Callable

from gbdtbots.play.engines.clock import share_of_clock
from gbdtbots.play.players.agent import MAX_MOVE_TIME_MS, Go
from gbdtbots.settings.schema import MAX_SIMULATIONS

CLOCKS = {0: ("wtime", "winc"), 1: ("btime", "binc")}
SIMULATIONS_A_PLY = 500
"""What `depth` stands for in a search that has none."""
HIGHEST = {
    "nodes": MAX_SIMULATIONS,
    "depth": MAX_SIMULATIONS // SIMULATIONS_A_PLY,
    **dict.fromkeys(("movetime", *CLOCKS[0], *CLOCKS[1], "movestogo"), MAX_MOVE_TIME_MS),
}


def read_go(words: list[str], mover: int, complain: Callable[[str], None] = lambda text: None) -> Go:
    """A number out of range counts as the nearest one within it. `complain` hears of what was skipped."""
    given: dict[str, int] = {}
    skipped = []
    rest = [word.lower() for word in reversed(words) if word.lower() != "ponder"]
    infinite = "infinite" in rest
    while rest:
        key = rest.pop()
        if key in HIGHEST and rest and re.fullmatch(r"[-+]?[0-9]+(\.[0-9]*)?", rest[-1]):
            given[key] = int(min(max(float(rest.pop()), 0), HIGHEST[key]))
        elif key != "infinite":
            skipped.append(key)
    if skipped:
        complain(f"go ignores '{' '.join(skipped)[:80]}'. Write: go [movetime MS] [nodes N], or go infinite")
    if infinite:
        return Go(infinite=True)
    times = [given["movetime"]] if "movetime" in given else []
    clock, increment = CLOCKS.get(mover, ("", ""))
    if clock in given:
        times.append(share_of_clock(given[clock], given.get(increment, 0), given.get("movestogo", 0)))
    counts = [given[key] * each for key, each in (("nodes", 1), ("depth", SIMULATIONS_A_PLY)) if key in given]
    return Go(max(min(counts), 1) if counts else None, max(min(times), 1) if times else None)
