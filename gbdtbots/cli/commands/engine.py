"""`engine`: a player behind a protocol, on standard input and output."""

import gc
import sys
import threading
from contextlib import closing, nullcontext
from enum import StrEnum
from typing import Annotated

import typer
from typer import Option

from gbdtbots.cli import options
from gbdtbots.progress import COMPILING


class Protocol(StrEnum):
    UCI = "uci"
    GTP = "gtp"
    QTP = "qtp"


def engine(
    env: options.Env,
    player: options.Player,
    protocol: Annotated[
        Protocol,
        Option(
            case_sensitive=False,
            help="uci serves every game, gtp board games such as Hex and Othello, and qtp Quoridor.",
        ),
    ] = Protocol.UCI,
    simulations: options.Simulations = None,
    move_time: options.MoveTime = None,
    threads: options.Threads = 1,
    seed: options.Seed = 0,
    data_dir: options.DataDir = None,
) -> None:
    """Speak an engine protocol on standard input and output."""
    from gbdtbots.play.engines.dialects import find_dialect, is_built_in_with_qtp
    from gbdtbots.play.engines.gtp_server import answer_opening_name, serve_gtp
    from gbdtbots.play.engines.lines import read_lines

    output, saying = typer.get_text_stream("stdout", encoding="utf-8", errors="replace"), threading.Lock()

    def say(text: str) -> None:
        with saying:
            output.write(f"{text}\n")
            output.flush()

    lines = read_lines(typer.get_text_stream("stdin", encoding="utf-8-sig", errors="replace"))
    if protocol is Protocol.QTP and is_built_in_with_qtp(env) and not sys.stdin.isatty():
        lines = answer_opening_name(lines, say)  # a referee will not wait for the imports below

    from gbdtbots.loading.discovery import load_game
    from gbdtbots.play.engines.uci_server import UciServer
    from gbdtbots.play.players.agent import Limit
    from gbdtbots.play.players.thinker import Thinker
    from gbdtbots.roster.names import load_player
    from gbdtbots.store.data_folder import DataFolder

    told = COMPILING.told_to(lambda text: say(f"info string {text}"))
    with told if protocol is Protocol.UCI else nullcontext():
        game, own_limit = load_game(env), Limit(simulations, move_time, threads)
        if protocol is not Protocol.UCI:
            find_dialect(game, protocol)
        thinker = Thinker(game, load_player(game, player, own_limit, DataFolder(data_dir)), seed)
        gc.freeze()  # a collection that went through every imported object would overrun a short move
        with closing(thinker):
            if protocol is Protocol.UCI:
                UciServer(thinker, say, threads).serve(lines)
            else:
                serve_gtp(thinker, protocol, lines, say)
