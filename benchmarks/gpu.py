"""Fits a small and a large window on each device at hand, and compares time and loss with the CPU's.

The rows are those of Quoridor self-play. Each fit is `train --force --no-self-play`, as a user would run it.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

from gbdtbots.errors import GbdtbotsError
from gbdtbots.models.devices import choose_device

QUICK = "search.simulations=16", "arena.games=2", "arena.baseline_games=0", "arena.rating_games=0"


def devices_at_hand() -> list[str]:
    found = []
    for name in "cpu", "gpu", "cuda":
        try:
            print(f"{name}: {choose_device(name).description}", flush=True)
            found.append(name)
        except GbdtbotsError as error:
            print(str(error).partition(". Use")[0], flush=True)
    return found


def gbdtbots(*words: object) -> None:
    done = subprocess.run(
        [sys.executable, "-m", "gbdtbots", *map(str, words)], capture_output=True, text=True
    )
    if done.returncode:
        sys.exit(done.stderr)


def compare(games: int, devices: list[str], data: Path, workers: list[str]) -> None:
    options = (
        *(f"--set={each}" for each in (*QUICK, f"self_play.games={games}")),
        "--data-dir",
        data,
        *workers,
    )
    gbdtbots("selfplay", "quoridor", "gbdt", *options)
    on_cpu: dict[str, tuple[float, float]] = {}
    for device in devices:
        gbdtbots("train", "quoridor", "gbdt", 2, "--no-self-play", "--force", f"--device={device}", *options)
        for kind in "value", "policy":
            info = json.loads(next(data.rglob(f"{kind}_model_training_info_*.json")).read_text())
            seconds, loss = info["seconds"], min(info["validation_loss"])
            cpu_seconds, cpu_loss = on_cpu.setdefault(kind, (seconds, loss))
            print(
                f"{kind:6} {info['training_rows']:>10,} rows on {info['device']:4} {seconds:7.1f} s "
                f"({seconds / cpu_seconds:.2f} of the CPU's), loss {loss:.4f} ({loss - cpu_loss:+.4f})",
                flush=True,
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, nargs="+", default=[1000, 30_000], help="of each window")
    parser.add_argument("--workers", type=int, help="the CPU's threads; by default, every core")
    arguments = parser.parse_args()
    workers, devices = [f"--workers={arguments.workers}"] if arguments.workers else [], devices_at_hand()
    for games in arguments.games:
        with tempfile.TemporaryDirectory() as scratch:
            compare(games, devices, Path(scratch), workers)
