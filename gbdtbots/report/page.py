"""The report: a run's figures, gathered into one HTML page that needs no other file."""

import os
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import jinja2

from gbdtbots.game.played import UnplayableError
from gbdtbots.models.bot import ADVANTAGE_OBJECTIVE, Models
from gbdtbots.models.dumps import importances, read_trees, unused_features
from gbdtbots.models.inputs import StaleModelError, stale_features
from gbdtbots.pipeline.history.exploitability import exploitability_text
from gbdtbots.pipeline.history.rows import Row, history_rows
from gbdtbots.pipeline.history.verdict import verdict_of
from gbdtbots.report import batch_figures, history_figures, model_figures
from gbdtbots.report.batches import Games, common_openings, evenly, read_games
from gbdtbots.report.board_svg import seat_colour
from gbdtbots.report.explained import explained_position
from gbdtbots.report.meanings import descriptions, push_of
from gbdtbots.report.probes import Probe, calibration, effects, probe_of
from gbdtbots.report.sample_games import sample_games
from gbdtbots.report.tree_figure import tree_figure
from gbdtbots.store.manifests import DamagedFileError
from gbdtbots.store.run import UNTRAINED, Run
from gbdtbots.store.shards import MODEL_KINDS, ModelKind
from gbdtbots.suggestions import command_line
from gbdtbots.version import __version__

GENERATIONS_COMPARED = 8
ROWS_LISTED = 100
TREE_DEPTH = 3


class Page(NamedTuple):
    html: str
    notes: list[str]
    """What had to be left out, and why. The page says so too."""


def render_report(run: Run) -> Page:
    notes: list[str] = []
    rows = history_rows(run)
    games = read_games(run, notes)
    probe, samples = None, []
    if games.newest:
        try:
            probe, samples = probe_of(run.game, games.newest), sample_games(run.game, games)
        except UnplayableError:
            notes.append(
                f"The games of batch {games.samples[-1].batch} do not fit the present rules, so calibration, "
                "effects and sample games are left out."
            )
    # Until one passes the gate, the newest candidate is the only bot there is to read.
    champion = next(row for row in rows if row["champion"])
    featured = (rows[-1] if champion["generation"] == UNTRAINED else champion)["generation"]
    context = _overview(run, rows) | _play(run, games)
    context |= {"champion": champion, "featured": featured, "samples": samples, "explained": None}
    context["is_stale"] = featured != UNTRAINED and any(
        stale_features(run.game, run.generation(featured).info(kind)) for kind in MODEL_KINDS
    )
    if context["is_stale"]:
        refit = "train", context["env"], context["species"], str(featured), "--force"
        advice = "The game has changed since this bot was fitted. Fit it again from the same games"
        context["verdict"] = context["verdict"]._replace(advice=advice, words=refit)
    if featured != UNTRAINED:
        context["models"] = {kind: _model(run, rows, featured, kind, probe, notes) for kind in MODEL_KINDS}
        context["calibration"] = probe and _calibration(run, rows, featured, games.samples[-1].batch, probe)
        with suppress(StaleModelError, DamagedFileError):  # `_model` has noted it
            if samples:
                context["explained"] = explained_position(run, featured, samples[0].replay)
    else:
        context |= {"models": {}, "calibration": None}
    notes = list(dict.fromkeys(notes))
    return Page(_environment().get_template("report.html").render(context, notes=notes), notes)


def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("gbdtbots.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["shown"] = lambda number, form: "" if number is None else format(number, form)
    environment.globals["push_of"] = push_of
    environment.filters["widest"] = lambda text: max(map(len, text.splitlines()), default=1)
    environment.filters["seat_colour"] = seat_colour
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment


def _command(run: Run, *words: object) -> str:
    """Ready to paste in the folder where the report was written, which a shared page need not give away."""
    here = f"{Path.cwd()}{os.sep}"
    return command_line(*(str(word).removeprefix(here) for word in (*words, *run.data_option)))


def _overview(run: Run, rows: list[Row]) -> dict[str, Any]:
    records = [run.batch(batch) for batch in run.batches()]
    return {
        "version": __version__,
        "run": run,
        "trained": len(rows) - 1,
        "rows": rows[-ROWS_LISTED:],
        "command": partial(_command, run),
        "env": run.game.source or run.game.name,
        "species": run.species_source or run.species,
        "verdict": verdict_of(run, rows),
        "games_played": sum(record.games for record in records if record.generation is not None),
        "games_imported": sum(record.games for record in records if record.generation is None),
        "seconds": {stage: column.sum() for stage, column in history_figures.stage_seconds(rows).items()},
        "exploitability": history_figures.exploitability_figure(rows),
        "exploitability_text": exploitability_text,
        "elo": history_figures.elo_figure(rows),
        "baselines": history_figures.baseline_figure(rows),
        "baseline_games": history_figures.baseline_games(rows),
        "time": history_figures.time_figure(rows),
    }


def _play(run: Run, games: Games) -> dict[str, Any]:
    if not games.samples:
        return {"play": None}
    return {
        "play": {
            "batch": games.samples[-1].batch,
            "unforced": all(sample.unforced for sample in games.samples),
            "variety": batch_figures.variety_figure(games.samples),
            "length": batch_figures.length_figure(games.samples),
            "openings": common_openings(games.newest),
        }
    }


def _model(
    run: Run, rows: list[Row], featured: int, kind: ModelKind, probe: Probe | None, notes: list[str]
) -> dict[str, Any]:
    folder = run.generation(featured)
    info = folder.info(kind)
    compared = sorted({featured, *evenly([row["generation"] for row in rows[1:]], GENERATIONS_COMPARED)})
    found, tree, root = [], None, None
    number, sums = info.first_own_tree, [feature.name for feature in info.features[: info.table_sums]]
    try:
        root = read_trees(folder, kind)[number]
        tree = tree_figure(root, f"The first tree of the {kind} model", TREE_DEPTH)
    except DamagedFileError:
        notes.append(f"The {kind} model's dump cannot be read, so its tree is left out. `inspect` says why.")
    try:
        found = effects(run.game, folder, kind, probe) if probe else []
    except StaleModelError:
        notes.append(
            f"{run.player_name(featured)} was fitted on features that the game has since changed, so its "
            "calibration and the changed model's effects are left out. "
            f"To fit it again: {run.command('train', featured, '--force')}"
        )
    except DamagedFileError:
        notes.append(
            f"{folder.model_path(kind).name} is missing or damaged, so its calibration and effects are left "
            f"out. Restore it, or fit it again: {run.command('train', featured, '--force')}"
        )
    return {
        "info": info,
        "rows": next(row for row in rows if row["generation"] == featured)[f"{kind}_samples"],
        "descriptions": descriptions(run.game, info),
        "leaves": sum(info.importance_splits.values()) + info.trees,
        "advantage": info.objective == ADVANTAGE_OBJECTIVE,
        "unused": unused_features(info),
        "curve": model_figures.curve_figure(info),
        "losses": history_figures.loss_figure(rows, kind),
        "importance": model_figures.importance_table(
            [run.generation(n).info(kind) for n in compared], featured
        ),
        "effects": list(zip(found, model_figures.effect_figures(found, kind), strict=True)),
        "tree": tree,
        "root": root,
        "depth": TREE_DEPTH,
        "share_of_tables": sum(used.share for used in importances(info) if used.feature in sums),
        "tree_number": number,
    }


def _calibration(run: Run, rows: list[Row], featured: int, batch: int, probe: Probe) -> dict[str, Any] | None:
    """The featured generation and, if it learned from the batch, the newest earlier one that did not."""
    unseen = [row["generation"] for row in rows[1:] if row["head_batch"] < batch]
    earlier = [] if featured in unseen else [number for number in unseen if number < featured][-1:]
    curves, fair = {}, False
    for generation in [featured, *earlier]:
        try:
            bot = Models.of(run, generation)
        except (StaleModelError, DamagedFileError):
            continue  # `_model` has noted the featured one
        if curve := calibration(bot.values(probe.states), probe):
            verb = "has never seen" if generation in unseen else "learned from"
            curves[f"{run.player_name(generation)}, which {verb} these games"] = curve
            fair |= generation in unseen
    return {"figure": model_figures.calibration_figure(curves), "fair": fair} if curves else None
