"""A run's story as one tidy table: a row for each generation."""

from typing import Any

from gbdtbots.pipeline.agenda import recorded_head
from gbdtbots.pipeline.history.exploitability import read_exploitability
from gbdtbots.pipeline.history.measurements import MeasurementRecord, read_measurements
from gbdtbots.pipeline.history.verdict import POOLED_GENERATIONS, verdict_name
from gbdtbots.play.arena.ratings import Pairing, Ratings, as_rated
from gbdtbots.play.players.baselines import BASELINES
from gbdtbots.store.records import GateRecord, MatchResult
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
    **dict.fromkeys(("environment", "player", "verdict"), str),
    **dict.fromkeys(
        ("value_skill", "gate_return", "progress_score", "yardstick_odds", "yardstick_score"), float
    ),
    **dict.fromkeys(("progress_opponent", "progress_games", "yardstick_games"), int),
    **dict.fromkeys(("rating_seconds", "wall_seconds"), float),
    **dict.fromkeys(("ply_limit_rate", "yardstick_move_ms", "yardstick_playouts"), float),
    "gain_opponent": int,
    **dict.fromkeys(("gain_elo", "gain_elo_low", "gain_elo_high"), float),
    **dict.fromkeys(("exploitability", "exploitability_margin"), float),
    "exploitability_is_exact": bool,
}


def history_rows(run: Run) -> list[Row]:
    """Every row has all of `COLUMNS`, with None for what a generation lacks. Nothing is written or locked.

    Self-play figures are those of the batches that a generation was the first to learn from.
    """
    rows = work_rows(run)
    pairings = [pairing for row in rows for pairing in _pairings(run, row["generation"])]
    fit = Ratings(pairings, UNTRAINED, chance=run.game.has_chance)
    ratings = fit.of_all()
    # From the gates just read, so that beside a live run the table agrees with itself.
    champion = max((row["generation"] for row in rows if row.get("promoted")), default=UNTRAINED)
    for place, row in enumerate(rows, 1):
        row["champion"] = row["generation"] == champion
        row |= rating._asdict() if (rating := ratings.get(row["generation"])) else {}
        # Trained bots nearly always beat the untrained one, so the distance to it is the least sure of all.
        met = row.get("progress_opponent") or row.get("gate_opponent") or UNTRAINED
        earlier = rows[1]["generation"] if met == UNTRAINED and place > 1 else met
        if earlier < row["generation"] and (gain := fit.gap(row["generation"], earlier)):
            row |= {"gain_opponent": earlier} | {f"gain_{key}": elo for key, elo in gain._asdict().items()}
        if "promoted" in row:
            row["verdict"] = verdict_name(run, rows[max(place - POOLED_GENERATIONS, 0) : place])
    return [{column: row.get(column) for column in COLUMNS} for row in rows]


def _pairings(run: Run, generation: int) -> list[Pairing[int | str]]:
    """A gate counts only for want of rating games: it picks the lucky, and their luck would add up."""
    measured = read_measurements(run, generation)
    results: list[tuple[int | str, MatchResult]] = [(g, m.result) for g, m in measured.rating_matches.items()]
    if not results and (gate := run.gate(generation)):
        results.append((gate.opponent, gate.result))
    results += [(each.opponent, each.result) for each in measured.baselines.values()]
    return [Pairing(generation, opponent, as_rated(result, run.game)) for opponent, result in results]


def work_rows(run: Run, newest: int | None = None) -> list[Row]:
    """The rows before anything is rated, or the `newest` of them. Each has only the columns that it fills."""
    rows, generations = [], run.generations()
    skipped = generations[:-newest] if newest else []
    learned = max((recorded_head(run, generation) for generation in skipped), default=0)
    batches = run.batches()
    for generation in generations[len(skipped) :]:
        row: Row = {
            "generation": generation,
            "environment": run.game.name,
            "player": run.player_name(generation),
        }
        if generation != UNTRAINED:
            row |= _fit_figures(run, generation)
            row |= _batch_figures(run, [batch for batch in batches if learned < batch <= row["head_batch"]])
            learned = max(learned, row["head_batch"])
            if gate := run.gate(generation):
                row |= _gate_figures(gate)
        row |= _measured_figures(run, read_measurements(run, generation))
        if run.game.has_hidden_information and (found := read_exploitability(run, generation)):
            row |= {"exploitability": found.value, "exploitability_margin": found.margin}
            row["exploitability_is_exact"] = found.is_exact
            row["rating_seconds"] = (row["rating_seconds"] or 0) + found.seconds
        stages = ("wall", "fit", "gate", "baseline", "rating")
        row["wall_seconds"] = sum(row.get(f"{stage}_seconds") or 0 for stage in stages) or None
        rows.append(row)
    return rows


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
    building = sum((manifest.seconds for manifest in manifests if manifest), 0.0)
    workers = _ratio(sum(record.worker_seconds for record in played), seconds) or 1
    return {
        "games": games,
        "positions": positions,
        "mean_game_length": _ratio(positions, games),
        "draw_rate": _ratio(sum(record.draws for record in records), games),
        "ply_limit_rate": _ratio(
            sum(record.stopped_at_limit or 0 for record in records),
            sum(record.games for record in records if record.stopped_at_limit is not None),
        ),
        "simulations_per_second": _ratio(sum(record.simulations for record in played), seconds),
        "games_per_second": _ratio(sum(record.games for record in played), seconds),
        "self_play_seconds": float(seconds),
        "samples_seconds": building,
        "wall_seconds": seconds + building / workers,
    }


def _ratio(part: float, whole: float) -> float | None:
    return part / whole if whole else None


def _gate_figures(gate: GateRecord) -> Row:
    row = {f"gate_{figure}": getattr(gate.result, figure) for figure in ("score", "wins", "draws", "losses")}
    row |= {"gate_return": gate.result.mean_return, "value_skill": gate.value_skill}
    return row | {"promoted": gate.promoted, "gate_opponent": gate.opponent, "gate_seconds": gate.seconds}


def _measured_figures(run: Run, measured: MeasurementRecord) -> Row:
    row: Row = {
        f"{baseline}_{figure}": getattr(measurement.result, field)
        for baseline, measurement in measured.baselines.items()
        for figure, field in BASELINE_FIGURES.items()
    }
    seconds = sum(each.seconds for each in measured.rating_matches.values())
    for opponent, half in list(measured.rating_matches.items())[:1]:
        row |= {"progress_opponent": opponent, "progress_games": half.result.games}
        row["progress_score"] = as_rated(half.result, run.game).score
    if yardstick := measured.yardstick:
        row |= {"yardstick_odds": yardstick.odds, "yardstick_games": yardstick.result.games}
        row["yardstick_score"] = as_rated(yardstick.result, run.game).score
        if yardstick.result.thinking:
            bot, rollout = yardstick.result.thinking
            row["yardstick_move_ms"] = round(1000 * bot.move_seconds, 3)
            row["yardstick_playouts"] = round(rollout.move_simulations, 1)
        seconds += yardstick.seconds
    row["baseline_seconds"] = sum(each.seconds for each in measured.baselines.values()) or None
    return row | {"rating_seconds": seconds or None}
