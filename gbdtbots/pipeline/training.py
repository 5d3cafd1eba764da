"""What the steps of one `train` command share."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from gbdtbots.models.devices import Device, choose_device
from gbdtbots.pipeline.budget import TimeBudget
from gbdtbots.pipeline.learners import learner_for
from gbdtbots.pipeline.samples.window import Window
from gbdtbots.pipeline.sampling import build_samples
from gbdtbots.progress import Progress
from gbdtbots.store.disk import make_room
from gbdtbots.store.run import Run
from gbdtbots.workers import Workers


@dataclass
class Training:
    run: Run
    workers: Workers
    progress: Progress
    budget: TimeBudget
    """Progress for the steps that may be cut short. A fit and its gate never are."""
    device_name: str
    sizes: dict[int, dict[str, Any]] = field(default_factory=dict)
    """By generation, the settings that the growth rule of `--minutes` gave it."""
    trained: list[int] = field(default_factory=list)
    _told_bytes: int = 0
    """What the user was last told that the run needs."""

    def run_for(self, generation: int) -> Run:
        """The run under the settings of that generation's stored plan."""
        return self.run.under(self.run.plan(generation))

    def build_samples(
        self, run: Run, window: Window, generation: int, progress: Progress, afresh: bool = False
    ) -> None:
        """`run` is this training's, under a generation's settings."""
        batches = learner_for(run.settings).batches_read(run, window)
        built = build_samples(run, batches, self.workers, progress, afresh, generation)
        self.run = self.run.described_as(built.description)

    @cached_property
    def device(self) -> Device:
        device = choose_device(self.device_name, self.workers.local_threads)
        self.progress.note(f"Fitting on {device.description}.")
        return device

    def make_room_for(self, window: Window) -> None:
        """Delete shards outside the window if the run is too large, and say so."""
        limit = self.run.settings.storage.max_gb
        batches, freed, kept = make_room(self.run, {piece.shard for piece in window.slices})
        if batches:
            which = f"batch {batches[0]}" if len(batches) == 1 else f"batches {batches[0]} to {batches[-1]}"
            self.progress.note(
                f"Deleted {freed / 1e6:,.1f} MB of shards of {which}, to stay under "
                f"storage.max_gb = {limit:g} and within the disk. The replays are kept."
            )
        if kept > limit * 1e9 and kept > 1.1 * self._told_bytes:
            self._told_bytes = kept
            self.progress.note(
                f"The replays, the models and the window's shards need {kept / 1e9:.3g} GB, more than "
                f"storage.max_gb = {limit:g}. Raise that, or lower window.max_games, with --set."
            )
