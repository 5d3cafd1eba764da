"""A run's story as one tidy table: a row for each generation."""

from typing import Any

from gbdtbots.arena.ratings import Pairing, fit_ratings
from gbdtbots.pipeline.history.measurements import Measurement, read_measurements
from gbdtbots.players.baselines import BASELINES
from gbdtbots.store.records import GateRecord
from gbdtbots.store.run import UNTRAINED, Run
from gbdtbots.store.shards import MODEL_KINDS, shards_of

Row = dict[str, Any]

STAGES = ("self_play", "samples", "fit", "gate", "baseline")
BASELINE_FIGURES = {
    "wins": "wins",
    "draws": "draws",
    "losses": "losses",
    "score": "score",
    "return": "mean_return",
}
"""The field of a match's result behind each column."""
COLUMNS: dict[str, type] = {
    "generation": int,
    **dict.fromkeys(("champion", "promoted"), bool),
    **dict.fromkeys(("elo", "elo_low", "elo_high"), float),
    **dict.fromkeys(("head_batch", "games", "positions"), int),
    **dict.fromkeys(("mean_game_length", "draw_rate"), float),
    **dict.fromkeys(("window_games", "value_samples", "policy_samples", "value_trees", "policy_trees"), int),
    **dict.fromkeys(("value_loss", "policy_loss"), float),
    "gate_opponent": int,
    "gate_score": float,
    **dict.fromkeys(("gate_wins", "gate_draws", "gate_losses"), int),
    **{
        f"{baseline}_{figure}": float if figure in ("score", "return") else int
        for baseline in BASELINES
        for figure in BASELINE_FIGURES
    },
    **dict.fromkeys(("simulations_per_second", "games_per_second"), float),
    **dict.fromkeys((f"{stage}_seconds" for stage in STAGES), float),
    **dict.fromkeys(("environment", "player"), str),
}


def history_rows(run: Run) -> list[Row]:
    """Every row has all of `COLUMNS`, with None for what a generation lacks. Nothing is written or locked.

    Self-play figures are those of the batches that a generation was the first to learn from. Elo is one fit
    over all gates and all games against baselines, with generation 1 at 0.
    """
    rows = {row["generation"]: row for row in work_rows(run)}
    pairings: list[Pairing[int | str]] = []
    for generation in rows:
        if gate := run.gate(generation):
            pairings.append(Pairing(generation, gate.opponent, gate.result))
        measurements = read_measurements(run, generation)
        pairings += [Pairing(generation, each.opponent, each.result) for each in measurements.values()]
    ratings = fit_ratings(pairings, UNTRAINED, chance=run.game.has_chance)
    # From the gates just read, so that beside a live run the table agrees with itself.
    champion = max((generation for generation, row in rows.items() if row.get("promoted")), default=UNTRAINED)
    for generation, row in rows.items():
        row["champion"] = generation == champion
        row |= ratings[generation]._asdict() if generation in ratings else {}
    return [{column: row.get(column) for column in COLUMNS} for row in rows.values()]


def work_rows(run: Run) -> list[Row]:
    """The rows before anything is rated. Each has only the columns that its generation has."""
    rows: dict[int, Row] = {}
    unlearned = run.batches()
    for generation in run.generations():
        row = rows[generation] = {"generation": generation}
        row |= {"environment": run.game.name, "player": run.player_name(generation)}
        if generation != UNTRAINED:
            row |= _fit_figures(run, generation)
            row |= _batch_figures(run, [batch for batch in unlearned if batch <= row["head_batch"]])
            unlearned = [batch for batch in unlearned if batch > row["head_batch"]]
            if gate := run.gate(generation):
                row |= _gate_figures(gate)
        row |= _baseline_figures(read_measurements(run, generation))
    return list(rows.values())


def _fit_figures(run: Run, generation: int) -> Row:
    infos = {kind: run.generation(generation).info(kind) for kind in MODEL_KINDS}
    row: Row = {
        "head_batch": infos["value"].head_batch,
        "window_games": infos["value"].games,
        "fit_seconds": sum(info.seconds for info in infos.values()),
    }
    for kind, info in infos.items():
        row[f"{kind}_samples"] = info.training_rows + info.validation_rows
        row[f"{kind}_trees"] = info.trees
        row[f"{kind}_loss"] = min(info.validation_loss, default=None)
    return row


def _batch_figures(run: Run, batches: list[int]) -> Row:
    records = [run.batch(batch) for batch in batches]
    manifests = [shard.manifest() for batch in batches for shard in shards_of(run.batch_folder(batch))]
    games, positions = sum(record.games for record in records), sum(record.positions for record in records)
    played = [record for record in records if record.generation is not None]
    seconds = sum(record.seconds for record in played)
    return {
        "games": games,
        "positions": positions,
        "mean_game_length": _ratio(positions, games),
        "draw_rate": _ratio(sum(record.draws for record in records), games),
        "simulations_per_second": _ratio(sum(record.simulations for record in played), seconds),
        "games_per_second": _ratio(sum(record.games for record in played), seconds),
        "self_play_seconds": float(seconds),
        "samples_seconds": sum((manifest.seconds for manifest in manifests if manifest), 0.0),
    }


def _ratio(part: float, whole: float) -> float | None:
    return part / whole if whole else None


def _gate_figures(gate: GateRecord) -> Row:
    row = {f"gate_{figure}": getattr(gate.result, figure) for figure in ("score", "wins", "draws", "losses")}
    return row | {"promoted": gate.promoted, "gate_opponent": gate.opponent, "gate_seconds": gate.seconds}


def _baseline_figures(measurements: dict[str, Measurement]) -> Row:
    row = {
        f"{baseline}_{figure}": getattr(measurement.result, field)
        for baseline, measurement in measurements.items()
        for figure, field in BASELINE_FIGURES.items()
    }
    return row | {"baseline_seconds": sum(each.seconds for each in measurements.values()) or None}
