"""`analyze`: search given positions."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from gbdtbots.cli import options
from gbdtbots.cli.output import print_json, print_table
from gbdtbots.errors import IllegalMoveError, UsageError

if TYPE_CHECKING:
    from gbdtbots.arena.analysis import Analysis
    from gbdtbots.game import Game, States

MOVES_SHOWN = 8
MAX_LINE = 100_000


def analyze(
    env: options.Env,
    player: options.Player,
    moves: Annotated[str | None, Option(help='The moves from the start, such as "e2 e8".')] = None,
    positions: Annotated[
        str | None, Option(metavar="FILE", help="One position a line, as moves. - is standard input.")
    ] = None,
    simulations: options.Simulations = None,
    move_time: options.MoveTime = None,
    seed: options.Seed = 0,
    data_dir: options.DataDir = None,
    json: options.Json = False,
) -> None:
    """Search one position, or one for each line of a file."""
    from gbdtbots.arena import analysis
    from gbdtbots.arena.agent import Limit
    from gbdtbots.arena.players import load_player
    from gbdtbots.game import load_game
    from gbdtbots.game.notation import follow

    if moves is not None and positions is not None:
        raise UsageError("Give --moves or --positions, not both.")
    game = load_game(env)
    searcher = load_player(game, player, Limit(simulations, move_time), data_dir)
    # Every line is read first, so that a mistake in one costs no search.
    states = (
        [follow(game, game.split_moves(moves or ""))[0]] if positions is None else [*_read(game, positions)]
    )
    for state, found in zip(states, analysis.analyze(game, searcher, states, seed), strict=True):
        if json:
            print_json(found)
        elif positions is None:
            _show(game, state, found)
        else:
            print(f"{found.best_move or '(none)'}\t{found.value:+.3f}")


def _read(game: "Game", source: str) -> Iterator["States"]:
    from gbdtbots.game.notation import follow

    try:
        with typer.open_file(source, encoding="utf-8-sig") as file:
            for number, line in enumerate(iter(lambda: file.readline(MAX_LINE), ""), 1):
                if len(line) == MAX_LINE:
                    raise UsageError(
                        f"{source}, line {number} is over {MAX_LINE:,} characters. Give one position a line."
                    )
                if texts := game.split_moves(line.partition("#")[0].replace('"', " ")):
                    try:
                        yield follow(game, texts)[0]
                    except IllegalMoveError as error:
                        raise IllegalMoveError(f"{source}, line {number}. {error}") from None
    except OSError as error:
        raise UsageError(f"Cannot open {source}: {error.strerror}. Check the path.") from None
    except UnicodeError:
        raise UsageError(f"{source} is not UTF-8 text. Save it as UTF-8.") from None


def _show(game: "Game", state: "States", found: "Analysis") -> None:
    print(game.text_board(state))
    if found.best_move is None:
        print(f"\nThe game is over. Returns by seat: {game.returns(state)[0].tolist()}")
        return
    certainty = "proven" if found.proven else f"{found.simulations:,} simulations"
    print(f"\nBest move {found.best_move}, value {found.value:+.2f} for the mover ({certainty})")
    print(f"Expected play: {' '.join(found.principal_variation)}\n")
    rows = (
        [
            move.move,
            f"{move.visits:,}",
            f"{move.prior:.1%}",
            "" if move.value is None else f"{move.value:+.2f}",
        ]
        for move in found.moves[:MOVES_SHOWN]
    )
    print_table(["move", "visits", "prior", "value"], rows)
