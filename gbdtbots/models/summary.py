"""What `inspect` says of one model, and of the change from another."""

from dataclasses import dataclass

from gbdtbots.features.adapted import board_of
from gbdtbots.features.locating import picture
from gbdtbots.game import Game
from gbdtbots.models.dumps import Importance, importances, leaf_depths, read_trees, unused_features
from gbdtbots.models.inputs import Inputs, stale_features
from gbdtbots.store.generations import GenerationFolder
from gbdtbots.store.shards import ModelKind


@dataclass(frozen=True)
class LearnedPattern:
    family: str
    weight: float
    picture: list[str]
    """Rows of text, with the mover as X."""


@dataclass(frozen=True)
class ModelSummary:
    objective: str
    device: str
    seconds: float
    games: int
    batches: list[int]
    training_rows: int
    validation_rows: int
    trees: int
    leaves: list[int]
    """Of each tree."""
    depths: list[int]
    training_loss: list[float]
    """After each tree, those that early stopping dropped included."""
    validation_loss: list[float]
    importances: list[Importance]
    unused_features: list[str]
    stale_features: list[str]
    """Those that the game has since changed or removed."""
    patterns: list[LearnedPattern]
    """On a grid: of each family, the pattern with the most weight."""


@dataclass(frozen=True)
class Shift:
    """A feature's share of the gain in two models. None where a model does not have the feature."""

    feature: str
    share: float | None
    compared_share: float | None
    change: float


def summarize(game: Game, folder: GenerationFolder, kind: ModelKind) -> ModelSummary:
    info = folder.info(kind)
    depths = [leaf_depths(tree) for tree in read_trees(folder, kind)]
    return ModelSummary(
        objective=info.objective,
        device=info.device,
        seconds=info.seconds,
        games=info.games,
        batches=info.batches,
        training_rows=info.training_rows,
        validation_rows=info.validation_rows,
        trees=info.trees,
        leaves=list(map(len, depths)),
        depths=list(map(max, depths)),
        training_loss=info.training_loss,
        validation_loss=info.validation_loss,
        importances=importances(info),
        unused_features=unused_features(info),
        stale_features=stale_features(game, info),
        patterns=_patterns(game, folder, kind),
    )


def _patterns(game: Game, folder: GenerationFolder, kind: ModelKind) -> list[LearnedPattern]:
    info, board = folder.info(kind), board_of(game)
    if not (board and info.table_sums) or stale_features(game, info):
        return []
    tables = Inputs(game, folder.read(kind)).tables
    found = [
        LearnedPattern(
            info.features[family].name,
            weight,
            picture(board, {info.table_features[n].name: digit for n, digit in digits.items()}),
        )
        for family, digits, weight in (tables.strongest() if tables else ())
    ]
    return [pattern for pattern in found if pattern.picture]


def shifts(model: ModelSummary, compared: ModelSummary) -> list[Shift]:
    """Every feature that either model uses, the largest change first."""
    ours, theirs = (
        dict.fromkeys(each.unused_features, 0.0) | {used.feature: used.share for used in each.importances}
        for each in (model, compared)
    )
    names = dict.fromkeys(used.feature for used in model.importances + compared.importances)
    found = [
        Shift(name, ours.get(name), theirs.get(name), ours.get(name, 0.0) - theirs.get(name, 0.0))
        for name in names
    ]
    return sorted(found, key=lambda shift: -abs(shift.change))
