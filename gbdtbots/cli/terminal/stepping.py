"""The pages of `replay`, and the keys that turn them."""

from collections.abc import Iterable
from itertools import islice
from typing import Any

import msgspec
import typer
from rich.console import Console
from rich.text import Text

from gbdtbots.cli.terminal.board_text import board_text, move_text, printable, seat_names
from gbdtbots.game import Game
from gbdtbots.play.arena.line import result_text
from gbdtbots.play.arena.recorded import line_of, steps_of
from gbdtbots.store.replays import Replay

MOVES_SHOWN = 5
BAR_WIDTH = 20
FAR = 10**9
STEPS = {
    **dict.fromkeys(["\x1b[C", "\x1bOC", "\xe0M", " ", "\r", "\n", "n", "l"], 1),
    **dict.fromkeys(["\x1b[D", "\x1bOD", "\xe0K", "\x7f", "p", "h"], -1),
    **dict.fromkeys(["\x1b[6~", "]"], 10),
    **dict.fromkeys(["\x1b[5~", "["], -10),
    **dict.fromkeys(["\x1b[B", "\x1bOB", "\x1b[F", "\xe0P", "$", "G"], FAR),
    **dict.fromkeys(["\x1b[A", "\x1bOA", "\x1b[H", "\xe0H", "0", "g"], -FAR),
}
KEYS = "→ next   ← back   ] [ ten moves   ↑ start   ↓ end   q quit"


class Stepper:
    def __init__(self, game: Game, replay: Replay, shown: Console) -> None:
        self._replay, self._shown = replay, shown
        self._line, self._steps = line_of(game, replay), steps_of(replay)
        self._names = seat_names(game, replay.players)

    def as_json(self) -> dict[str, Any]:
        """The record, with its figures gathered by move."""
        record = msgspec.structs.asdict(self._replay)
        by_move = ("seats", "values", "policies")
        kept = {
            key: value for key, value in record.items() if key not in by_move and value is not msgspec.UNSET
        }
        return kept | {"steps": self._steps}

    def show(self, plies: Iterable[int]) -> None:
        replay = self._replay
        self._say(
            Text(printable(f"{replay.game}, game {replay.id}: {' against '.join(self._names)}"), "bold")
        )
        for ply in plies:
            self._say(Text(f"\nAfter {ply} of {len(replay.moves)} moves\n", "dim"))
            self._say(board_text(self._line, ply) + "\n")
            if ply < len(replay.moves):
                self._show_step(ply)
            else:
                result = result_text(self._line.game, replay.returns, self._names, replay.ending)
                self._say(Text(printable(result), "bold"))

    def browse(self, ply: int) -> None:
        while True:
            self._shown.clear()
            self.show([ply])
            self._say(Text(f"\n{KEYS}", "dim"))
            try:
                key = typer.getchar()
            except EOFError:
                return
            if key in ("", "q", "Q", "\x1b"):
                return
            ply = min(max(ply + STEPS.get(key, 0), 0), len(self._steps))

    def _show_step(self, ply: int) -> None:
        step = self._steps[ply]
        said = move_text(ply, self._line.movers[ply], self._names, step.move)
        if step.opening:
            said.append("  (given as the opening)", "dim")
        if step.value is not None:
            said.append(f"  value {step.value:+.2f} for the mover")
        self._say(said)
        policy = step.policy or {}
        shares = dict(islice(policy.items(), MOVES_SHOWN))
        if step.move in policy:
            shares[step.move] = policy[step.move]
        width = max(map(len, shares), default=0)
        for move, share in shares.items():
            bar = "█" * round(min(share, 1) * BAR_WIDTH)
            style = "bold" if move == step.move else ""
            self._say(
                Text.assemble((f"     {printable(move):<{width}} {share:>4.0%} ", style), (bar, "green"))
            )

    def _say(self, text: Text) -> None:
        self._shown.print(text, soft_wrap=True)
