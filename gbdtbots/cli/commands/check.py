"""`check`: test a game's invariants."""

import textwrap
from typing import Annotated

from typer import Option

from gbdtbots.cli import options
from gbdtbots.cli.terminal.output import print_json
from gbdtbots.errors import GbdtbotsError


def check(
    env: options.Env,
    games: Annotated[int, Option(min=1, max=1_000_000, help="How many random games to play.")] = 30,
    seed: options.Seed = 0,
    json: options.Json = False,
) -> None:
    """Test a game's invariants on seeded random games, and measure its speed."""
    from dataclasses import asdict

    from gbdtbots.cli.terminal.description_text import description_json, description_lines
    from gbdtbots.loading.checker import check_game
    from gbdtbots.loading.discovery import load_game
    from gbdtbots.loading.probing.stalling import Stalls, find_stalls
    from gbdtbots.notation.ply_limit import about_stopped_games, shown_game
    from gbdtbots.pipeline.self_play import require_storable

    game = load_game(env)
    require_storable(game)
    report = check_game(game, games, seed)
    stalls = find_stalls(game, seed) if report.ok and not report.ply_limit_game else None
    if json:
        found = {"description": description_json(report.description), "stalls": stalls and stalls._asdict()}
        print_json({"ok": report.ok} | asdict(report) | found)
    else:
        whose = "between players with fixed habits"
        if report.ply_limit_game and report.ok:
            stopped = round(report.ply_limit_rate * report.games)
            stalls, whose = Stalls(stopped, report.games, list(report.ply_limit_game)), "of random play"
        if stalls:
            print(textwrap.fill(about_stopped_games(game, stalls.stopped, stalls.games, whose), 80))
            print(shown_game(game, stalls.moves), end="\n\n")
        print(*description_lines(report.description), "", sep="\n")
        for kind, findings in (("Problem", report.problems), ("Warning", report.warnings)):
            for finding in findings:
                print(f"{kind} with {finding}\n")
    if not report.ok:
        broken = ", ".join(problem.invariant for problem in report.problems)
        raise GbdtbotsError(f"{report.game} fails the check of: {broken}. Mend that, and check again.")
    if not json:
        print(f"{report.game} passes: {report.games:,} random games, {report.plies:,} plies.")
        if speed := report.speed:
            print(
                f"Speed on one core, per second: {speed.plies:,.0f} moves played, position features of "
                f"{speed.position_features:,.0f} positions, move features of {speed.move_features:,.0f}."
            )
