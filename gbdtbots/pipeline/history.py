"""A run's story as one tidy table: a row for each generation."""

from typing import Any

from gbdtbots.store.run import UNTRAINED, Run
from gbdtbots.store.shards import MODEL_KINDS, shards_of

Row = dict[str, Any]


def history_rows(run: Run) -> list[Row]:
    """Self-play figures are those of the batches that a generation was the first to learn from.

    Elo adds up the gate results, from 0 for generation 1. What a generation lacks is None.
    """
    champion = run.champion()
    rows: dict[int, Row] = {
        UNTRAINED: {"generation": UNTRAINED, "champion": champion == UNTRAINED, "elo": 0.0}
    }
    learned_up_to = 0
    for generation in run.generations()[1:]:
        infos = {kind: run.generation(generation).info(kind) for kind in MODEL_KINDS}
        head = infos["value"].head_batch
        row: Row = {
            "generation": generation,
            "champion": generation == champion,
            "elo": None,
            "head_batch": head,
        }
        row |= _batch_figures(run, [batch for batch in run.batches() if learned_up_to < batch <= head])
        row["window_games"] = infos["value"].games
        learned_up_to = max(learned_up_to, head)
        for kind, info in infos.items():
            row[f"{kind}_samples"] = info.training_rows + info.validation_rows
            row[f"{kind}_trees"] = info.trees
            row[f"{kind}_loss"] = min(info.validation_loss)
        row["fit_seconds"] = sum(info.seconds for info in infos.values())
        if gate := run.gate(generation):
            result, opponent_elo = gate.result, rows.get(gate.opponent, {}).get("elo")
            row |= {"promoted": gate.promoted, "gate_opponent": gate.opponent, "gate_score": result.score}
            row |= {"gate_wins": result.wins, "gate_draws": result.draws, "gate_losses": result.losses}
            row |= {
                "gate_seconds": gate.seconds,
                "elo": None if opponent_elo is None else opponent_elo + result.elo,
            }
        rows[generation] = row
    return [{column: row.get(column) for column in COLUMNS} for row in rows.values()]


COLUMNS = (
    *("generation", "champion", "promoted", "elo", "head_batch", "games", "positions", "mean_game_length"),
    *("draw_rate", "window_games", "value_samples", "policy_samples", "value_trees", "policy_trees"),
    *("value_loss", "policy_loss", "gate_opponent", "gate_score", "gate_wins", "gate_draws", "gate_losses"),
    *("simulations_per_second", "self_play_seconds", "samples_seconds", "fit_seconds", "gate_seconds"),
)


def _batch_figures(run: Run, batches: list[int]) -> Row:
    records = [run.batch(batch) for batch in batches]
    manifests = [shard.manifest() for batch in batches for shard in shards_of(run.batch_folder(batch))]
    games, positions = sum(record.games for record in records), sum(record.positions for record in records)
    seconds = sum(record.seconds for record in records)
    return {
        "games": games,
        "positions": positions,
        "mean_game_length": positions / games if games else None,
        "draw_rate": sum(record.draws for record in records) / games if games else None,
        "simulations_per_second": sum(record.simulations for record in records) / seconds
        if seconds
        else None,
        "self_play_seconds": seconds,
        "samples_seconds": sum(manifest.seconds for manifest in manifests if manifest),
    }
