"""Calls of Python's library that Numba lacks, said in other words."""

import ast
import copy
import itertools
from collections import deque
from enum import EnumMeta
from typing import Any

from gbdtbots.loading.adapters.rules import lists, runtime
from gbdtbots.loading.adapters.rules.advice import NO_DICT, NO_KEY, RefusalError
from gbdtbots.loading.adapters.rules.syntax import Known, as_loops, expression, is_comprehension, statements

_WORDS: dict[tuple[Any, int], str] = {
    (tuple, 1): "LIST(A)",
    (deque, 1): "LIST(A)",
    (iter, 1): "A",
    (deque, 0): "[]",
    (list, 0): "[]",
    (frozenset, 1): "SET(A)",
    (reversed, 1): "LIST(A)[::-1]",
    (copy.copy, 1): "COPY(A)",
    (copy.deepcopy, 1): "DEEP_COPY(A)",
    (filter, 2): "[a__ for a__ in B if A(a__)]",
    (map, 2): "[A(a__) for a__ in B]",
    (itertools.chain, 2): "LIST(A) + LIST(B)",
    (itertools.pairwise, 1): "[pair__ for all__ in [LIST(A)] for pair__ in ZIP(all__, all__[1:])]",
    (itertools.product, 2): "[(a__, b__) for a__ in A for b__ in B]",
    (itertools.product, 3): "[(a__, b__, c__) for a__ in A for b__ in B for c__ in C]",
}
"""By the function and the number of its arguments, which are A, B and C."""
_NAMES = {"LIST": list, "SET": set, "ZIP": zip, "COPY": lists.shallow_copy, "DEEP_COPY": lists.deep_copy}
LAZY = iter, reversed, filter, map, itertools.chain, itertools.pairwise
"""In Python, these read their items only as they are asked for them."""

_METHODS = {
    ("popleft", 0): "OWNER.pop(0)",
    ("appendleft", 1): "OWNER.insert(0, A)",
    ("copy", 0): "COPY(OWNER)",
    ("count", 1): "COUNT(OWNER, A)",
    ("index", 1): "INDEX(OWNER, A)",
}

_LOOPS: dict[Any, tuple[str, str, str]] = {
    list: ("made__ = []", "made__.append(ITEM)", "return made__"),
    all: ("pass", "if not ITEM: return False", "return True"),
    any: ("pass", "if ITEM: return True", "return False"),
    sum: ("total__ = 0", "total__ += ITEM", "return total__"),
    next: ("pass", "return ITEM", "return OTHERWISE"),
}
"""What comes before the loop, in it and after it."""


def reworded(function: Any, call: ast.Call) -> ast.expr | None:
    given, named = list(call.args), {keyword.arg: keyword.value for keyword in call.keywords}
    if function is dict:
        raise RefusalError(NO_DICT)
    if function in (min, max, sorted) and "key" in named:
        raise RefusalError(NO_KEY)
    if function in (min, max) and "default" in named:
        return _filled("BEST(LIST(A) or [B])", call, [*given, named["default"]], BEST=Known(function))
    if function is sum and (len(given) == 2 or "start" in named):
        return _filled("SUM(A) + B", call, [*given, *named.values()], SUM=Known(sum))
    if function in (all, any, next, sum) and given and not is_comprehension(given[0]):
        call.args[0] = _filled("(a__ for a__ in A)", call, given)
        return call
    if function is itertools.product and isinstance(times := named.pop("repeat", None), ast.Constant):
        given = [copy.deepcopy(each) for each in given * times.value]  # type: ignore[operator]
    words = "A" if isinstance(function, EnumMeta) else _WORDS.get((function, len(given)))
    return _filled(words, call, given) if words and not named else None


def reworded_method(call: ast.Call, method: ast.Attribute) -> ast.expr | None:
    words = _METHODS.get((method.attr, len(call.args)))
    helpers = {"COUNT": Known(runtime.count_in), "INDEX": Known(runtime.index_in)}
    return _filled(words, call, call.args, OWNER=method.value, **helpers) if words else None


def _filled(words: str, at: ast.Call, given: list[ast.expr], **others: ast.expr) -> ast.expr:
    names = {name: Known(value) for name, value in _NAMES.items()}
    return expression(words, at, **names, **dict(zip("ABC", given, strict=False)), **others)


def is_loop(function: Any, call: ast.Call) -> bool:
    most = 2 if function is next else 1
    return function in _LOOPS and 0 < len(call.args) <= most and is_comprehension(call.args[0])


def as_function(kind: Any, comprehension: Any, otherwise: ast.expr | None = None) -> Any:
    """A comprehension, with the `all` or the like around it, as a loop that may stop early."""
    before, each, after = _LOOPS[kind]
    after = "raise ValueError" if kind is next and otherwise is None else after
    definition: Any = statements("def loop__(): pass", comprehension)[0]
    definition.body = [
        *statements(before, comprehension),
        *as_loops(comprehension, statements(each, comprehension.elt, ITEM=comprehension.elt)),
        *statements(after, comprehension, OTHERWISE=otherwise or Known()),
    ]
    return definition
