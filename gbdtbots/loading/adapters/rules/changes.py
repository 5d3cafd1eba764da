"""Which attributes of `Rules` change in play. Only those need room in a position."""

import ast
from collections.abc import Iterator
from contextlib import suppress
from copy import deepcopy
from random import Random
from types import FunctionType

import numpy as np

from gbdtbots.game import Rules
from gbdtbots.loading.adapters.faults import source_of

SETTING_UP = "__init__", "__post_init__", "start"
CHANGING = "append", "extend", "insert", "pop", "remove", "clear", "add", "discard", "update"
PLIES_TRIED = 100


def assigned_in_play(rules: type[Rules]) -> set[str]:
    """Every NAME that the class's files change as `x.NAME` or `x.NAME[...]`, other than in setting up."""
    methods = (member for base in rules.__mro__ if base is not Rules for member in vars(base).values())
    files = {
        each.__code__.co_filename: each.__globals__ for each in methods if isinstance(each, FunctionType)
    }
    trees = (ast.parse(source_of(module, file)) for file, module in files.items())
    return {name for tree in trees for name in _assigned(tree)}


def _assigned(tree: ast.AST) -> Iterator[str]:
    for node in ast.iter_child_nodes(tree):
        if isinstance(node, ast.FunctionDef) and node.name in SETTING_UP:
            continue
        is_changing = isinstance(node, ast.Attribute) and node.attr in CHANGING
        if is_changing or isinstance(getattr(node, "ctx", None), ast.Store):
            target = node.value if is_changing else node  # type: ignore[attr-defined]
            while isinstance(target, ast.Subscript):
                target = target.value
            if isinstance(target, ast.Attribute):
                yield target.attr
        yield from _assigned(node)


def unchanged_in_a_game(start: Rules, names: set[str]) -> set[str]:
    """A list may also be changed under another name, which only playing shows."""
    position, random, kept = deepcopy(start), Random(0), set(names)
    with suppress(Exception):  # a fault is met again, and explained, once the game is loaded
        for _ in range(PLIES_TRIED):
            position.play(random.choice(list(position.legal_moves())))
            kept = {name for name in kept if is_same(getattr(position, name), getattr(start, name))}
            if position._over:
                break
    return kept


def is_same(value: object, other: object) -> bool:
    if value is other:
        return True
    return bool(np.array_equal(value, other) if isinstance(value, np.ndarray) else value == other)  # type: ignore[arg-type]
