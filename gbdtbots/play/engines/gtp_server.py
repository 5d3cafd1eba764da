"""GTP's framing and the commands that need no game. It imports nothing heavy, so `name` comes at once."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, islice
from typing import TYPE_CHECKING

from gbdtbots.errors import UsageError
from gbdtbots.play.engines.dialects import GTP, Commands
from gbdtbots.play.engines.lines import ENGINE_NAME, TOO_LONG, Say, failures_told
from gbdtbots.version import __version__

if TYPE_CHECKING:
    from gbdtbots.play.players.thinker import Thinker


def answer_opening_name(lines: Iterator[str | None], say: Say) -> Iterator[str | None]:
    """Wait for the first command and answer it if it is `name`. Returns the lines that are still to serve."""
    first = list(islice((line for line in lines if line is None or _words(line)), 1))
    if first and first[0] and _words(first[0])[0] == "name":
        say(f"= {ENGINE_NAME}\n")
        return lines
    return chain(first, lines)


def serve_gtp(thinker: "Thinker", protocol: str, lines: Iterable[str | None], say: Say) -> None:
    from gbdtbots.play.engines.gtp_game import GtpGame

    commands: Commands = {
        "protocol_version": lambda words: "2",
        "name": lambda words: "gbdtbots" if protocol == GTP else ENGINE_NAME,
        "version": lambda words: __version__,
        "known_command": lambda words: str(" ".join(words) in commands).lower(),
        "list_commands": lambda words: "\n".join(commands),
        **GtpGame(thinker, protocol).commands,
        "quit": lambda words: "",
    }
    for line in lines:
        if line is None:
            say(f"? syntax error: {TOO_LONG}\n")
        elif words := _words(line):
            number = words.pop(0) if words[0].isdecimal() else ""
            command, *arguments = words or [""]
            with failures_told(partial(_fail, say, number)):
                if command not in commands:
                    raise UsageError("unknown command")
                reply = f"={number} {commands[command](arguments)}"
                # HexGui takes a reply without the space for a fault.
                say(f"{reply if protocol == GTP else reply.removesuffix(' ')}\n")
            if command == "quit":
                return
            if command == "clear_board":  # a referee times each reply, so the loading is spread over several
                thinker.warm_up()
                thinker.forget()


def _fail(say: Say, number: str, text: str) -> None:
    say(f"?{number} {text}\n")


def _words(line: str) -> list[str]:
    return line.partition("#")[0].lower().split()
