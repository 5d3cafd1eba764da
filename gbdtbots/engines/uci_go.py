"""The arguments of the UCI-like protocol's `go`."""

import re

from gbdtbots.errors import UsageError
from gbdtbots.players.agent import MAX_MOVE_TIME_MS, Go
from gbdtbots.settings import MAX_SIMULATIONS

CLOCKS = {0: ("wtime", "winc"), 1: ("btime", "binc")}
MOVES_TO_GO = 25
HIGHEST = {
    "nodes": MAX_SIMULATIONS,
    **dict.fromkeys(("movetime", *CLOCKS[0], *CLOCKS[1], "movestogo"), MAX_MOVE_TIME_MS),
}


def read_go(words: list[str], mover: int) -> Go:
    given: dict[str, int] = {}
    lowered = [word.lower() for word in words]
    rest = (word for word in lowered if word != "infinite")
    for key in rest:
        if key not in HIGHEST:
            raise UsageError(f"go has no '{key[:40]}'. Write: go [movetime MS] [nodes N], or go infinite")
        number = next(rest, "")
        if not re.fullmatch(r"[0-9]{1,12}", number) or int(number) > HIGHEST[key]:
            raise UsageError(f"{key} needs a whole number from 0 to {HIGHEST[key]}")
        given[key] = int(number)
    if "infinite" in lowered:
        return Go(infinite=True)
    times = [given["movetime"]] if "movetime" in given else []
    clock, increment = CLOCKS.get(mover, ("", ""))
    if clock in given:
        share = given[clock] // (given.get("movestogo") or MOVES_TO_GO) + given.get(increment, 0)
        times.append(min(share, given[clock] // 2))
    return Go(max(given["nodes"], 1) if "nodes" in given else None, max(min(times), 1) if times else None)
