"""A standalone bot of examples/connect_four_rules.py: its start, and its games in Kaggle's ConnectX.

Needs the package kaggle-environments.
"""

import argparse
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from kaggle_environments import make

AGENT = Path(__file__).parents[1] / "examples" / "connectx_agent.py"
ITS_TIME = "move_time_ms=1500"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bot", type=Path, help="from gbdtbots pack --standalone")
    parser.add_argument("--games", type=int, default=40)
    parser.add_argument("--move-time", type=int, default=1500, metavar="MS")
    parser.add_argument("--python", default=sys.executable, help="for timing the start: one with only NumPy")
    arguments = parser.parse_args()

    started, first_move = (
        time.perf_counter(),
        f"import runpy; runpy.run_path({str(arguments.bot)!r})['choose']()",
    )
    subprocess.run([arguments.python, "-I", "-c", first_move], check=True)
    print(f"From starting Python to the first move: {time.perf_counter() - started:.2f} s", flush=True)

    results, slowest = [], 0.0
    with tempfile.TemporaryDirectory() as folder:
        agent = AGENT.read_text().replace(ITS_TIME, f"move_time_ms={arguments.move_time}")
        (submission := Path(folder, "submission.py")).write_text(arguments.bot.read_text() + agent)
        for number in range(arguments.games):
            random.seed(number)  # negamax breaks ties by lot
            seat, game = number % 2, make("connectx", debug=True)
            ours = game.run([str(submission), "negamax"][:: 1 - 2 * seat])[-1][seat]
            results.append(ours.reward if ours.status == "DONE" else None)
            slowest = max(slowest, *(step[seat].get("duration", 0) for step in game.logs if len(step) > seat))
    wins, draws, losses, faults = map(results.count, (1, 0, -1, None))
    print(f"Against negamax: {wins} wins, {draws} draws, {losses} losses, {faults} lost by time or error")
    print(f"Slowest move, loading included: {slowest:.2f} s")


if __name__ == "__main__":
    main()
