"""`play`: one game on the terminal."""

import secrets
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from gbdtbots.cli import options
from gbdtbots.cli.terminal.output import console, print_json
from gbdtbots.suggestions import command_line

THINKING_MS = 1000


def play(
    env: options.Env,
    first: Annotated[
        str, Argument(metavar="PLAYER", help="The first seat: human, gbdt-best, pretrained@3 ...")
    ],
    second: Annotated[str, Argument(metavar="PLAYER", help="Every other seat.")],
    moves: Annotated[str, Option(help='Begin after these moves, such as "e2 e8".')] = "",
    save: Annotated[
        Path | None, Option(metavar="FILE", help="Keep the game in a new .jsonl.gz file, for replay.")
    ] = None,
    simulations: options.Simulations = None,
    move_time: options.MoveTime = None,
    threads: options.Threads = 1,
    seed: Annotated[
        int | None, Option(min=0, max=2**63 - 1, help="Fixes every random choice. Default: a new one.")
    ] = None,
    data_dir: options.DataDir = None,
    json: options.Json = False,
) -> None:
    """Play one game on the terminal, or watch one. Against a human, a bot thinks for a second a move."""
    from gbdtbots.cli.terminal.terminal_game import Adviser, Seat, TerminalGame, level_hint
    from gbdtbots.loading.discovery import load_game
    from gbdtbots.play.arena.line import Line
    from gbdtbots.play.players.agent import Limit
    from gbdtbots.roster.names import HUMAN, load_player
    from gbdtbots.seeds import seeded
    from gbdtbots.store.data_folder import DataFolder
    from gbdtbots.store.destination import Destination
    from gbdtbots.store.replays import encode_replays

    data = DataFolder(data_dir)
    save = save and save.expanduser()
    destination = Destination(save, holds_replays=True) if save else None
    if destination:
        destination.check()
    game, limit, names = load_game(env), Limit(simulations, move_time), (first, second)
    if limit == Limit() and HUMAN in map(str.lower, names):
        limit = Limit(move_time_ms=THINKING_MS)
    limit = Limit(limit.simulations, limit.move_time_ms, threads)
    players = [None if name.lower() == HUMAN else load_player(game, name, limit, data) for name in names]
    seed = secrets.randbits(63) if seed is None else seed

    with ExitStack() as stack:
        with console(stderr=True).status("Getting ready. The first start compiles the game and the search."):
            line, seats = Line(game), []
            line.read_line(moves)
            for place, player in enumerate(players[: game.seats]):
                agent = player.agent(game, 1, seeded(seed, "player", place)) if player else None
                if agent:
                    stack.callback(agent.close)
                seats.append(Seat(player.name if player else HUMAN, agent))
        seats += seats[-1:] * (game.seats - len(seats))
        adviser = Adviser(game, [seat.name for seat in seats], limit, data)
        terminal_game = TerminalGame(line, seats, adviser, seed, console(stderr=json))
        if None in players and (hint := level_hint([seat.name for seat in seats])):
            terminal_game.say(hint)
        try:
            terminal_game.play()
        finally:
            if line.moves and not terminal_game.is_over:
                words = ["play", env, first, second, "--moves", " ".join(line.tokens)]
                words += [f"--simulations={simulations}"] if simulations else []
                words += [f"--move-time={move_time}"] if move_time else []
                words += [f"--threads={threads}"] if threads > 1 else []
                terminal_game.say(f"To go on later: {data.command(*words)}")
            if destination and line.moves:
                destination.write(encode_replays([terminal_game.replay()]))
                terminal_game.say(f"Saved. To step through it: {command_line('replay', env, str(save))}")
    if json:
        print_json(terminal_game.replay())
