"""`analyze`: search given positions."""

import math
import sys
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

from typer import Option

from gbdtbots.cli import options
from gbdtbots.cli.terminal.model_text import heading, show_places, show_reasons
from gbdtbots.cli.terminal.output import counted, print_json, print_table
from gbdtbots.errors import UsageError

if TYPE_CHECKING:
    from gbdtbots.game import Game, States
    from gbdtbots.models.explain import Explainer, Explanation
    from gbdtbots.play.players.agent import Analysis
    from gbdtbots.store.data_folder import DataFolder

MOVES_SHOWN = 8


def analyze(
    env: options.Env,
    player: options.Player,
    moves: Annotated[str | None, Option(help='The moves from the start, such as "e2 e8".')] = None,
    positions: Annotated[
        str | None, Option(metavar="FILE", help="One position a line, as moves. - is standard input.")
    ] = None,
    board: Annotated[
        str | None, Option(metavar="DIAGRAM", help='A grid game\'s board, top row first: "X.O/.X./...".')
    ] = None,
    mover: Annotated[
        str | None, Option(metavar="SEAT", help="Who moves on that board: a seat from 0, or its mark.")
    ] = None,
    explain: Annotated[
        bool, Option("--explain", help="Add what the best move leads to, and what counts for it.")
    ] = False,
    simulations: options.Simulations = None,
    move_time: options.MoveTime = None,
    threads: options.Threads = 1,
    seed: options.Seed = 0,
    data_dir: options.DataDir = None,
    json: options.Json = False,
) -> None:
    """Search one position, or one for each line of a file."""
    from gbdtbots.cli.position_file import ListedPosition, read_position, read_positions
    from gbdtbots.cli.terminal.board_text import seat_names
    from gbdtbots.loading.diagrams import read_diagram
    from gbdtbots.loading.discovery import load_game
    from gbdtbots.play.players import analysis
    from gbdtbots.play.players.agent import Limit
    from gbdtbots.play.players.consequences import consequences
    from gbdtbots.roster.names import load_player
    from gbdtbots.store.data_folder import DataFolder

    data = DataFolder(data_dir)
    given = {"--moves": moves, "--positions": positions, "--board": board}
    if len(named := [flag for flag, value in given.items() if value is not None]) > 1:
        raise UsageError(f"Give {named[0]} or {named[1]}, not both.")
    if mover is not None and board is None:
        raise UsageError("--mover goes with --board. After moves from the start, the rules say who moves.")
    game = load_game(env)
    searcher = load_player(game, player, Limit(simulations, move_time, threads), data)
    explainer = _explainer(game, player, data) if explain else None
    # Every line is read first, so that a mistake in one costs no search.
    if positions is not None:
        lines = read_positions(game, positions)
        if not lines:
            print("The input holds no position. Write one a line, as moves.", file=sys.stderr)
    elif board is not None:
        lines = [ListedPosition(0, read_diagram(game, board, mover))]
    else:
        lines = [ListedPosition(0, read_position(game, moves or ""))]
    analyses = analysis.analyze(game, searcher, [line.state for line in lines], seed)
    names = seat_names(game, [])
    for (number, state), found in zip(lines, analyses, strict=True):
        reasons = _reasons(game, explainer, state, found) if explainer else None
        told = consequences(game, searcher, state, found, names) if explain else []
        if json:
            print_json(asdict(found) | {"consequences": told, "explanation": reasons} if explain else found)
        elif positions is not None and not explain:
            print(f"{found.best_move or '(none)'}\t{found.value:+z.3f}")
        else:
            if positions is not None:
                heading(f"Line {number}")
            _show(game, state, found)
            if told:
                heading(f"Why {found.best_move}")
            for each in told:
                print(f"{each.text}  ({' '.join(each.line)})" if len(each.line) > 1 else each.text)
            if explainer and reasons:
                _show_reasons(game, state, found, explainer, reasons, names)


def _explainer(game: "Game", player: str, data: "DataFolder") -> "Explainer | None":
    from gbdtbots.models.explain import Explainer
    from gbdtbots.roster.names import find_generation

    generation = find_generation(game, player, data)
    if generation.folder is None:
        print(f"{generation.name} is untrained, so it has no trees to explain its search.", file=sys.stderr)
        return None
    return Explainer(game, generation.folder)


def _reasons(
    game: "Game", explainer: "Explainer", state: "States", found: "Analysis"
) -> dict[str, "Explanation"] | None:
    from gbdtbots.notation.lines import read_move

    if found.best_move is None:
        return None
    return {
        "value": explainer.value(state),
        "move": explainer.move(state, read_move(game, state, found.best_move)),
    }


def _show(game: "Game", state: "States", found: "Analysis") -> None:
    print(game.text_board(state))
    if found.best_move is None:
        returns = ", ".join(f"{result:+g}" for result in game.returns(state)[0].tolist())
        print(f"\nThe game is over. Returns by seat: {returns}")
        return
    effort = counted(found.simulations, "simulation") if found.simulations else "no search"
    certainty = "proven" if found.proven else effort
    mixes = not found.simulations and found.moves[0].value is None
    which = "Likeliest" if mixes else "Best"
    print(f"\n{which} move {found.best_move}, value {found.value:+z.2f} for the mover ({certainty})")
    if game.seats > 1 and not game.is_duel:
        values = ("unknown" if value is None else f"{value:+z.2f}" for value in found.seat_values)
        print(f"Values by seat: {', '.join(values)}")
    print("" if mixes else f"Principal variation: {' '.join(found.principal_variation)}\n")
    rows = (
        [
            move.move,
            f"{move.visits:,}",
            f"{move.prior:.1%}",
            "" if move.value is None else f"{move.value:+z.2f}",
        ]
        for move in found.moves[:MOVES_SHOWN]
    )
    if mixes:
        shares = ([move.move, f"{move.probability:.1%}"] for move in found.moves[:MOVES_SHOWN])
        print_table(["move", "probability"], shares)
    else:
        print_table(["move", "visits", "prior", "value"], rows)
    if len(found.moves) > MOVES_SHOWN:
        print(f"and {len(found.moves) - MOVES_SHOWN} more (--json lists all)")


def _show_reasons(
    game: "Game",
    state: "States",
    found: "Analysis",
    explainer: "Explainer",
    explanations: dict[str, "Explanation"],
    names: list[str],
) -> None:
    from gbdtbots.notation.lines import read_move

    def show(model: str, move: int | None) -> None:
        show_reasons(explainer.reasons(state, names, move))
        if explanations[model].places:
            show_places(explanations[model], game, state)

    best = found.moves[0]
    if explainer.by_advantage:
        heading(f"The policy model gives {best.move} an advantage of {explanations['move'].output:+z.2f}")
        print("A move's value is the position's value plus its advantage.\n")
    else:
        heading(f"The policy model gives {best.move} a prior of {best.prior:.1%}")
        print("The priors are a softmax over the legal moves' scores, divided by search.prior_temperature.\n")
    show("move", read_move(game, state, best.move))
    value = math.tanh(explanations["value"].output / 2)
    heading(f"On its own, the value model gives {names[game.movers(state)[0]]} {value:+z.2f}")
    print("Its score is in log-odds, and the value is tanh(score / 2).\n")
    show("value", None)
