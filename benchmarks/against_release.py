"""This install against an older one, in one run: `against_release.py OLD_PYTHON`. Run it on a quiet machine.

Both are driven through the command line alone, each with a compile cache that starts empty.
"""

import argparse
import json
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

ANSWER = ["analyze", "quoridor", "pretrained", "--json"]
LEDUC = Path(__file__).parent.parent / "examples" / "leduc.py"
LATER_ANSWERS = 7
SELF_PLAY_ROUNDS = 3
SELF_PLAY_GAMES, SELF_PLAY_SIMULATIONS = 256, 200
THREADS_MOVE_MS, THREADS_MATCH_MS = 2000, 50


@dataclass(frozen=True)
class Install:
    python: str
    folder: Path

    def command(self, *words: object, cache: str = "cache") -> list[str]:
        """It serves as an outside engine's too, so it carries its own environment."""
        places = [f"NUMBA_CACHE_DIR={self.folder / cache}", f"GBDTBOTS_DATA={self.folder / 'data'}"]
        unset = [] if self.python == sys.executable else ["-u", "PYTHONPATH"]
        return ["env", *unset, *places, self.python, "-P", "-m", "gbdtbots", *map(str, words)]

    def run(self, *words: object, cache: str = "cache") -> str:
        done = subprocess.run(self.command(*words, cache=cache), capture_output=True, text=True)
        if done.returncode:
            sys.exit(f"{shlex.join(done.args)} failed:\n{done.stderr}")
        return done.stdout

    def seconds(self, *words: object, cache: str = "cache") -> float:
        started = time.perf_counter()
        self.run(*words, cache=cache)
        return time.perf_counter() - started

    def as_player(self, *words: object) -> str:
        return "uci:" + shlex.join(self.command("engine", *words))


def show(label: str, new: float, old: float, unit: str, target: str) -> None:
    print(
        f"{label}: {new / old:.2f} ({new:,.2f} against {old:,.2f} {unit}; the target is {target})", flush=True
    )


def show_match(label: str, referee: Install, *words: object) -> None:
    result = json.loads(referee.run("match", *words, "--json"))
    interval = f"{result['elo_low']:+.0f} to {result['elo_high']:+.0f}"
    print(f"  {label}: {result['score']:.1%} of {result['games']} games (Elo {interval})", flush=True)


def answers(new: Install, old: Install, games: int) -> None:
    first = [install.seconds(*ANSWER, cache="answers") for install in (new, old)]
    show("The first answer", *first, "s", "0.35")
    later = [
        [install.seconds(*ANSWER, cache="answers") for install in (new, old)] for _ in range(LATER_ANSWERS)
    ]
    show("Later answers", *map(statistics.median, zip(*later, strict=True)), "s", "0.75")


def main_job(new: Install, old: Install, games: int) -> None:
    taken = [install.seconds("train", "quoridor", "gbdt", 6) for install in (new, old)]
    show("The main job from a fresh install", *taken, "s", "0.6")
    rival = old.as_player("quoridor", "gbdt-best")
    options = f"--games={games}", "--simulations=400"
    show_match("Its bot against the older one", new, "quoridor", "gbdt-best", rival, *options)


def self_play(new: Install, old: Install, games: int) -> None:
    """Both play with the same models, which the older install trains, so only the search differs."""
    for env, target in ("quoridor", "1.8"), ("connect_four", "1.5"):
        runs = [install.folder / f"self_play_{env}" for install in (new, old)]
        old.run("train", env, "gbdt", 3, "--set=arena.threshold=0", "--data-dir", runs[1])
        subprocess.run(["cp", "-R", runs[1], runs[0]], check=True)
        rates = [
            [_self_play_rate(install, env, run) for install, run in zip((new, old), runs, strict=True)]
            for _ in range(1 + SELF_PLAY_ROUNDS)
        ][1:]  # the first round compiles
        show(
            f"Self-play of {env} on one core",
            *map(statistics.median, zip(*rates, strict=True)),
            "simulations/s",
            target,
        )
        rival = old.as_player(env, "gbdt-3", "--data-dir", runs[1])
        options = f"--games={games}", "--simulations=200", "--data-dir", runs[0]
        show_match("At equal simulations, against the older search", new, env, "gbdt-3", rival, *options)


def _self_play_rate(install: Install, env: str, data: Path) -> float:
    """A batch of one game is subtracted, so that loading the kernels counts for neither install."""
    batches = []
    for games in 1, SELF_PLAY_GAMES:
        sets = f"--set=self_play.games={games}", f"--set=search.simulations={SELF_PLAY_SIMULATIONS}"
        install.run("selfplay", env, "gbdt", "--workers=1", *sets, "--data-dir", data)
        batches.append(json.loads(max(data.glob("*/self_play/batch_*/batch.json")).read_text()))
    small, large = batches
    return (large["simulations"] - small["simulations"]) / (large["seconds"] - small["seconds"])


def cards(new: Install, old: Install, games: int) -> None:
    """Self-play by a trained generation on one core, with its replays written."""
    rates = []
    for install, env, species, count in (
        (new, LEDUC, "gbdt", 65_536),
        (old, "openspiel:leduc_poker", "gbdt_q", 8192),
    ):
        install.run("train", env, species, 3, "--workers=1")
        sets = f"--set=self_play.games={count}", f"--set=self_play.chunk_games={count // 8}"
        install.run("selfplay", env, species, "--workers=1", *sets)
        batch = json.loads(max(install.folder.glob("data/*leduc*/self_play/batch_*/batch.json")).read_text())
        rates.append(batch["games"] / batch["seconds"])
    show("Compiled Leduc against OpenSpiel's", *rates, "games/s", "50")


def threads(new: Install, old: Install, games: int) -> None:
    def simulations(count: int) -> float:
        options = f"--move-time={THREADS_MOVE_MS}", f"--threads={count}"
        return statistics.median(json.loads(new.run(*ANSWER, *options))["simulations"] for _ in range(3))

    show("Two threads against one", simulations(2), simulations(1), "simulations", "1.5")
    players = [new.as_player("quoridor", "pretrained", f"--threads={count}") for count in (2, 1)]
    options = f"--games={games}", f"--move-time={THREADS_MATCH_MS}", "--workers=1"
    show_match("On equal clocks", new, "quoridor", *players, *options)


PARTS = {part.__name__: part for part in (answers, main_job, self_play, cards, threads)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("old_python", help="the interpreter of the older install")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--games", type=int, default=100, help="of each match")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        installs = (
            Install(sys.executable, Path(scratch, "new")),
            Install(arguments.old_python, Path(scratch, "old")),
        )
        for install in installs:
            install.folder.mkdir()
        for name in PARTS:  # in this order, since the main job needs a cache that is still empty
            if name in arguments.only:
                PARTS[name](*installs, arguments.games)
