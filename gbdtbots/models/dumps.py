"""A model's dump as trees and rules, with features by name and thresholds in the game's own units."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import msgspec

from gbdtbots.game import Feature
from gbdtbots.models.bot import ADVANTAGE_OBJECTIVE
from gbdtbots.models.units import number_text
from gbdtbots.store.generations import GenerationFolder, TrainingInfo
from gbdtbots.store.manifests import DamagedFileError
from gbdtbots.store.shards import ModelKind


@dataclass(frozen=True)
class Leaf:
    value: float
    """What the tree adds to the score."""
    rows: int
    """How many training rows ended here."""


@dataclass(frozen=True)
class Split:
    feature: str
    threshold: float
    gain: float
    value: float
    """What the tree would add if it ended here."""
    rows: int
    at_most: "Node"
    above: "Node"

    @property
    def question(self) -> str:
        return f"{self.feature} ≤ {number_text(self.threshold)}"


Node = Leaf | Split


@dataclass(frozen=True)
class Condition:
    """`above < feature <= at_most`, where None is no limit."""

    feature: str
    above: float | None = None
    at_most: float | None = None


@dataclass(frozen=True)
class Rule:
    """The way to one leaf, with one condition for each feature that it tests."""

    conditions: list[Condition]
    value: float
    rows: int


@dataclass(frozen=True)
class Importance:
    feature: str
    description: str
    share: float
    """Of the gain of all the model's splits."""
    gain: float
    splits: int


class _DumpedNode(msgspec.Struct):
    leaf_value: float = 0.0
    leaf_count: int = 0
    split_feature: int = 0
    threshold: float = 0.0
    split_gain: float = 0.0
    internal_value: float = 0.0
    internal_count: int = 0
    left_child: "_DumpedNode | None" = None
    right_child: "_DumpedNode | None" = None


class _DumpedTree(msgspec.Struct):
    tree_structure: _DumpedNode


class _Dump(msgspec.Struct):
    feature_names: list[str]
    tree_info: list[_DumpedTree]


def with_units(dump: dict[str, Any], features: Sequence[Feature]) -> dict[str, Any]:
    """Gives each split of LightGBM's dump a `threshold_in_units`, in place."""
    nodes = [tree["tree_structure"] for tree in dump["tree_info"]]
    for node in nodes:
        if "threshold" in node:
            children = {side: node.pop(side) for side in ("left_child", "right_child")}
            node["threshold_in_units"] = _in_units(features[node["split_feature"]], node["threshold"])
            node |= children  # last, so that a reader finds the two thresholds together
            nodes += children.values()
    return dump


def _in_units(feature: Feature, threshold: float) -> float:
    return feature.threshold(math.floor(threshold))  # LightGBM cuts between two codes


def read_trees(folder: GenerationFolder, kind: ModelKind) -> list[Node]:
    """From the stored dump or, where there is none, from the model itself."""
    info, path = folder.info(kind), folder.dump_path(kind)
    fix = "Delete it, and the trees are read from the model file instead."
    try:
        dump = msgspec.json.decode(path.read_text(encoding="utf-8-sig"), type=_Dump)
    except (FileNotFoundError, NotADirectoryError):
        import lightgbm  # slow to import, and seldom needed here

        dump = msgspec.convert(lightgbm.Booster(model_str=folder.read(kind).text).dump_model(), _Dump)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise DamagedFileError(f"{path} is damaged ({error}). {fix}") from None
    if (len(dump.tree_info), len(dump.feature_names)) != (info.trees, len(info.features)):
        raise DamagedFileError(f"{path} is the dump of another model. {fix}")
    return [_node(tree.tree_structure, info.features) for tree in dump.tree_info]


def _node(dumped: _DumpedNode, features: Sequence[Feature]) -> Node:
    if dumped.left_child is None or dumped.right_child is None:
        return Leaf(dumped.leaf_value, dumped.leaf_count)
    feature = features[dumped.split_feature]
    return Split(
        feature.name,
        _in_units(feature, dumped.threshold),
        dumped.split_gain,
        dumped.internal_value,
        dumped.internal_count,
        _node(dumped.left_child, features),
        _node(dumped.right_child, features),
    )


def leaf_depths(node: Node) -> list[int]:
    """For each leaf, how many splits lie above it."""
    if isinstance(node, Leaf):
        return [0]
    return [depth + 1 for depth in leaf_depths(node.at_most) + leaf_depths(node.above)]


def rules_of(tree: Node) -> list[Rule]:
    """Exactly one of them holds for any row. The one that covers the most training rows comes first."""
    return sorted(_rules(tree, {}), key=lambda rule: -rule.rows)


def _rules(node: Node, path: dict[str, Condition]) -> Iterator[Rule]:
    if isinstance(node, Leaf):
        yield Rule(list(path.values()), node.value, node.rows)
        return
    # A split lies within the limits of those above it, so it only ever tightens one.
    name = node.feature
    before = path.get(name, Condition(name))
    yield from _rules(node.at_most, path | {name: Condition(name, before.above, node.threshold)})
    yield from _rules(node.above, path | {name: Condition(name, node.threshold, before.at_most)})


def condition_text(condition: Condition, feature: Feature) -> str:
    above, at_most = condition.above, condition.at_most
    if above is not None and at_most is not None:
        if not feature.bins and at_most == above + 1:
            return f"{feature.name} = {number_text(at_most)}"
        return f"{number_text(above)} < {feature.name} ≤ {number_text(at_most)}"
    if above is not None:
        return f"{feature.name} > {number_text(above)}"
    return f"{feature.name} ≤ {number_text(math.inf if at_most is None else at_most)}"


def importances(info: TrainingInfo) -> list[Importance]:
    """Every feature that some split tests, the one with the most gain first."""
    total = sum(info.importance_gain.values()) or 1.0
    used = [
        Importance(feature.name, feature.description, gain / total, gain, splits)
        for feature in info.features
        for gain, splits in [(info.importance_gain[feature.name], info.importance_splits[feature.name])]
        if splits
    ]
    return sorted(used, key=lambda importance: -importance.gain)


def loss_name(objective: str) -> str:
    return "mean squared error" if objective in (ADVANTAGE_OBJECTIVE, "sharpened") else "cross-entropy"


def unused_features(info: TrainingInfo) -> list[str]:
    return [feature.name for feature in info.features if not info.importance_splits[feature.name]]
