"""QTP's framing and the commands that need no game. It imports nothing heavy, so `name` comes at once."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import TYPE_CHECKING

from gbdtbots.engines.lines import ENGINE_NAME, TOO_LONG, Say, printable
from gbdtbots.engines.qtp_lookup import find_qtp
from gbdtbots.errors import GbdtbotsError, UsageError

if TYPE_CHECKING:
    from gbdtbots.players.thinker import Thinker


def answer_opening_name(lines: Iterator[str | None], say: Say) -> Iterator[str | None]:
    """Wait for the first command and answer it if it is `name`. Returns the lines that are still to serve."""
    first = list(islice((line for line in lines if line is None or _words(line)), 1))
    if first and first[0] and _words(first[0])[0] == "name":
        say(_success(ENGINE_NAME))
        return lines
    return chain(first, lines)


def serve_qtp(thinker: "Thinker", lines: Iterable[str | None], say: Say) -> None:
    commands: dict[str, Callable[[list[str]], str]] = {
        "name": lambda words: ENGINE_NAME,
        "known_command": lambda words: str(" ".join(words) in commands).lower(),
        "list_commands": lambda words: "\n".join(commands),
        **find_qtp(thinker.game).Responder(thinker.game, thinker.choose).commands,
        "quit": lambda words: "",
    }
    for line in lines:
        if line is None:
            say(f"? syntax error: {TOO_LONG}\n")
        elif words := _words(line):
            try:
                if words[0] not in commands:
                    raise UsageError("unknown command")
                say(_success(commands[words[0]](words[1:])))
            except GbdtbotsError as error:
                say(f"? {printable(str(error), 2000)}\n")
            if words[0] == "quit":
                return
            if words[0] == "clear_board":  # a referee times each reply, so the loading is spread over several
                thinker.warm_up()
                thinker.forget()


def _words(line: str) -> list[str]:
    return line.partition("#")[0].lower().split()


def _success(result: str) -> str:
    return f"= {result}\n" if result else "=\n"
