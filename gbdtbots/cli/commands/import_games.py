"""`import`: outside records into a run."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from gbdtbots.cli import options
from gbdtbots.cli.runs import configured_run
from gbdtbots.cli.terminal.output import ShownProgress, counted, print_json
from gbdtbots.errors import GbdtbotsError, UsageError
from gbdtbots.suggestions import command_line


def import_games(
    env: options.Env,
    species: options.Species,
    paths: Annotated[
        list[Path],
        Argument(metavar="PATH...", help="Files or folders of text, CSV, JSON, PGN, SGF, GGF, WTHOR or PSQ."),
    ],
    player: Annotated[
        str | None, Option("--player", metavar="NAME", help="Learn the policy from this player's moves only.")
    ] = None,
    moves_column: Annotated[
        str,
        Option(
            "--moves-column",
            metavar="NAME",
            help="The column or JSON key that holds the moves. In a table without a header, its number.",
            show_default=False,
        ),
    ] = "",
    result_column: Annotated[
        str,
        Option("--result-column", metavar="NAME", help="The one that names the winner.", show_default=False),
    ] = "",
    first_wins: Annotated[
        str,
        Option(metavar="VALUE", help="The result that means a win for the first player.", show_default=False),
    ] = "",
    second_wins: Annotated[
        str,
        Option(
            metavar="VALUE", help="The same for the second, where it does not follow.", show_default=False
        ),
    ] = "",
    first_player: Annotated[
        str,
        Option(
            metavar="NAME",
            help="The column, tag or colour of the player who moves first.",
            show_default=False,
        ),
    ] = "",
    from_zero: Annotated[
        bool, Option("--from-zero", help="The records count columns or rows from 0, and the game from 1.")
    ] = False,
    keep_legal: Annotated[
        bool, Option("--keep-legal", help="Import a file's legal games even if much of it fails in one way.")
    ] = False,
    seed: options.RunSeed = None,
    sets: options.Overrides = None,
    data_dir: options.DataDir = None,
    json: options.Json = False,
) -> None:
    """Turn outside game records into a batch. Each is replayed under the rules, and bad ones are listed."""
    from gbdtbots.pipeline.checks import MIN_GAMES
    from gbdtbots.pipeline.learners import learner_for
    from gbdtbots.records.importing import import_records
    from gbdtbots.records.job import Job
    from gbdtbots.records.labels import label_of
    from gbdtbots.records.record import printable

    if second_wins and (not first_wins or label_of(first_wins) == label_of(second_wins)):
        raise UsageError("--second-wins goes with --first-wins, and takes another value.")
    run = configured_run(env, species, data_dir, seed, sets)
    job = Job(
        run.game,
        ShownProgress(),
        moves_column=moves_column.strip(),
        result_column=result_column.strip(),
        from_zero=from_zero,
        keep_legal=keep_legal,
        first_wins=first_wins.strip(),
        second_wins=second_wins.strip(),
        first_player=first_player.strip(),
    )
    report = import_records(run, paths, player, job)
    if json:
        print_json(report)
    else:
        for rejection in report.rejected:
            print(f"Rejected {printable(str(rejection))}")
        if unlisted := report.rejected_count - len(report.rejected):
            print(f"Rejected {unlisted:,} more, which are not listed.")
    if not report.games and not report.duplicates:
        fix = f"Mend the rejected records, or check that they are games of {run.game.name}."
        fix = printable(report.questions[0]) if report.questions else fix
        empty = (
            "The files hold none. Give text with one game a line, a table with a `moves` column, PGN or SGF."
        )
        raise GbdtbotsError(
            f"No game was usable, so nothing was imported. {fix if report.rejected else empty}"
        )
    if json:
        return

    if report.batch is None:
        print("No game was new, so no batch was added.")
    else:
        print(
            f"Imported {counted(report.games, 'game')} and {report.positions:,} positions "
            f"as batch {report.batch}, in {run.batch_folder(report.batch)}."
        )
    lesson = learner_for(run.settings).lesson_without_result
    asides = (
        (f"Without a result, which teach {lesson}", report.without_result),
        ("Given twice or already in the run", report.duplicates),
        ("Held back with their files", report.held_back),
        ("Waiting for an option", report.unclear),
        ("Rejected", report.rejected_count),
    )
    for label, number in asides:
        if number:
            print(f"{label}: {number:,}.")
    if report.batch is None:
        return
    words: tuple[str, ...] = "train", env, species, str(run.generations()[-1] + 1), "--no-self-play"
    games = sum(run.batch(batch).games for batch in run.batches())
    if games < MIN_GAMES or games == report.without_result:
        print(
            f"Training needs at least {MIN_GAMES} games, and some with a result. Import more, or play some."
        )
        words = "selfplay", env, species
    print(f"Next: {command_line(*words, *run.data_option)}")
