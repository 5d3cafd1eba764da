"""What `train` was asked for."""

from dataclasses import dataclass

from gbdtbots.errors import UsageError
from gbdtbots.models.devices import check_device_name
from gbdtbots.store.run import UNTRAINED

MAX_GENERATION = 999_999
MAX_MINUTES = 1e9


@dataclass(frozen=True)
class TrainRequest:
    generation: int | None
    """None asks for the best bot that `minutes` allow."""
    force: bool = False
    head_batch: int | None = None
    self_play: bool = True
    device: str = "auto"
    overlap: bool = False
    minutes: float | None = None

    def __post_init__(self) -> None:
        check_device_name(self.device)
        if self.generation is None:
            self._check_timed()
        elif not UNTRAINED <= self.generation <= MAX_GENERATION:
            raise UsageError(
                f"There is no generation {self.generation}. Give one from 1 to {MAX_GENERATION:,}."
            )
        if self.generation == UNTRAINED and (self.force or not self.self_play or self.head_batch is not None):
            raise UsageError("Generation 1 is untrained, so it cannot be fitted. Give 2 or more.")
        if self.minutes is not None and not 0 < self.minutes <= MAX_MINUTES:
            raise UsageError(
                f"Cannot train for {self.minutes:g} minutes. "
                f"Give --minutes a number above 0, up to {MAX_MINUTES:g}."
            )

    def _check_timed(self) -> None:
        flags = {
            "--force": self.force,
            "--head-batch": self.head_batch is not None,
            "--no-self-play": not self.self_play,
            "--overlap": self.overlap,
        }
        if given := [flag for flag, is_given in flags.items() if is_given]:
            raise UsageError(f"{given[0]} needs a generation. Give one after the species, such as 6.")
        if self.minutes is None:
            raise UsageError("Say how long to train: give --minutes 10, say, or a generation such as 6.")

    def forces(self, generation: int) -> bool:
        return self.force and generation == self.generation

    def head_for(self, generation: int) -> int | None:
        return self.head_batch if generation == self.generation else None
