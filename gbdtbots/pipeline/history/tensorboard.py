"""A run's history as TensorBoard scalars, with the generation as the step.

Every new result moves the ratings of earlier generations, and a refit changes a step already written.
So nothing is appended: the whole history goes into a new file, which replaces the last.
"""

import time
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from gbdtbots.pipeline.history.rows import BASELINE_FIGURES, STAGES, history_rows
from gbdtbots.play.players.baselines import BASELINES
from gbdtbots.store.atomic import write_file
from gbdtbots.store.manifests import checksum
from gbdtbots.store.run import Run

Scalars = dict[int, dict[str, float]]

EMPTIED_FILES_KEPT = 16
"""TensorBoard's Python loader stops for good if the file that it last read is gone."""
TAGS = {
    "loss/value": "value_loss",
    "loss/policy": "policy_loss",
    "elo/rating": "elo",
    "elo/low": "elo_low",
    "elo/high": "elo_high",
    "loss/value_skill": "value_skill",
    "progress/exploitability": "exploitability",
    "progress/score": "progress_score",
    "yardstick/odds": "yardstick_odds",
    "yardstick/score": "yardstick_score",
    "gate/score": "gate_score",
    "self_play/game_length": "mean_game_length",
    "self_play/draw_rate": "draw_rate",
    "self_play/ply_limit_rate": "ply_limit_rate",
    "speed/simulations_per_second": "simulations_per_second",
    "speed/games_per_second": "games_per_second",
    **{f"seconds/{stage}": f"{stage}_seconds" for stage in STAGES},
    **{f"against_{name}/{figure}": f"{name}_{figure}" for name in BASELINES for figure in BASELINE_FIGURES},
}
"""The column of the history behind each tag."""


def write_events(run: Run) -> None:
    """Does nothing without the `tensorboard` extra, or if the file is current. Hold the run's lock."""
    if find_spec("tensorboardX") is None:
        return
    scalars = {
        row["generation"]: {tag: row[column] for tag, column in TAGS.items() if row[column] is not None}
        for row in history_rows(run)
    }
    folder, digest = run.folder / "tensorboard", checksum(repr(scalars).encode())
    paths = sorted(folder.glob("events.out.tfevents.[0-9]*.*.gbdtbots"))
    if not (paths and digest in paths[-1].name and paths[-1].stat().st_size):
        # A running TensorBoard moves on to the file whose name sorts next.
        number = int(paths[-1].name.split(".")[3]) + 1 if paths else 1
        paths.append(folder / f"events.out.tfevents.{number:010d}.{digest}.gbdtbots")
        write_file(paths[-1], _encode(run, scalars))
    for path in paths[-EMPTIED_FILES_KEPT - 1 : -1]:
        if path.stat().st_size:
            write_file(path, b"")
    for path in paths[: -EMPTIED_FILES_KEPT - 1]:
        path.unlink()


def _encode(run: Run, scalars: Scalars) -> bytes:
    from tensorboardX.proto.event_pb2 import Event, SessionLog
    from tensorboardX.proto.summary_pb2 import Summary
    from tensorboardX.record_writer import RecordWriter

    events = [
        Event(wall_time=time.time(), file_version="brain.Event:2"),
        # This tells a running TensorBoard to drop the steps that it read from the last file.
        Event(wall_time=time.time(), step=0, session_log=SessionLog(status=SessionLog.START)),
    ]
    for generation, figures in scalars.items():
        values = [Summary.Value(tag=tag, simple_value=figure) for tag, figure in figures.items()]
        events.append(
            Event(wall_time=_finished(run, generation), step=generation, summary=Summary(value=values))
        )
    with TemporaryDirectory() as folder:
        writer = RecordWriter(str(path := Path(folder, "events")))
        for event in events:
            writer.write(event.SerializeToString())
        writer.close()
        return path.read_bytes()


def _finished(run: Run, generation: int) -> float:
    """When it was gated. The untrained generation dates from the first plan."""
    paths = [run.history_path("gate", generation), run.history_path("plan", generation + 1)]
    return next((path.stat().st_mtime for path in paths if path.exists()), time.time())
