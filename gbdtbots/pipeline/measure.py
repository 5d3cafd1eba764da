"""How each generation does against the baselines."""

from gbdtbots.progress import Progress
from gbdtbots.store.run import Run
from gbdtbots.workers import Workers


def measure_run(run: Run, workers: Workers, progress: Progress) -> None:
    """Measure every gated generation, and the untrained one, that has not been measured yet."""
