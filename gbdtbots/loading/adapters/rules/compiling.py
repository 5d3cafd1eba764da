"""The loops over a batch, compiled together with one game's rules."""

import ast
import re
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from gbdtbots.loading.adapters.faults import GameError
from gbdtbots.loading.adapters.rules.advice import RefusalError, cannot_compile, for_numba
from gbdtbots.loading.adapters.rules.arithmetic import or_zero
from gbdtbots.loading.adapters.rules.layout import Layout
from gbdtbots.loading.adapters.rules.lowering import Collecting
from gbdtbots.loading.adapters.rules.meaning import keep_pythons_meaning
from gbdtbots.loading.adapters.rules.names import POSITION
from gbdtbots.loading.adapters.rules.namespace import Namespace
from gbdtbots.loading.adapters.rules.scratch import forget_lists
from gbdtbots.loading.adapters.rules.signals import MOST_ROUNDS, EndlessLoopError, InterpreterNeededError
from gbdtbots.loading.adapters.rules.syntax import (
    Known,
    Translated,
    as_loops,
    expression,
    is_comprehension,
    statements,
    within,
)
from gbdtbots.loading.adapters.rules.translation import Body, translate


class CompiledLoops:
    def __init__(self, layout: Layout, loops: Sequence[Callable[..., Any]]) -> None:
        self._layout, self._namespace = layout, Namespace(layout)
        self._reported: set[str] = set()
        rules = type(layout.start)
        self._namespace.replacements = {
            Layout.load: lambda body, arguments: body.call(Layout.unpack, layout, *arguments[1:]),
            Layout.store: lambda body, arguments: body.call(Layout.pack, layout, *arguments[1:]),
            Layout.forget_lists: lambda body, arguments: self._namespace.call(forget_lists),
            Layout.decode: self._decode,
            Layout.write_moves: lambda body, arguments: self._write_moves(
                body, rules.legal_moves, *arguments
            ),
            Layout.feature_values: lambda body, arguments: body.call(
                rules.features, *arguments, rewrite=_values_only
            ),
        }
        known = {"layout": layout, "position": POSITION}
        names = [translate(self._namespace, loop, known) for loop in loops]
        keep_pythons_meaning(self._namespace)
        self.functions = dict(zip(loops, self._namespace.finish(names), strict=True))

    def explain(self, error: Exception) -> GameError:
        """Numba names a place in each function on the way to the fault, the innermost first."""
        text = re.sub(r"\x1b\[\d*m", "", str(error))
        ours = re.compile(r"adapters[/\\]rules[/\\]\w+\.py$|game[/\\](grid|rules)\.py$")
        sources = {file: source for file, source in self._namespace.sources.items() if not ours.search(file)}
        places = [
            (found.start(), file, int(found[1] or found[2]))
            for file in sources
            for found in re.finditer(rf'{re.escape(Path(file).name)}(?:", line (\d+)| \((\d+)\))', text)
        ]
        _, file, line = min(places, default=(0, next(iter(sources)), 1))
        return cannot_compile(file, sources[file], line, for_numba(text))

    def explain_loop(self, error: EndlessLoopError) -> GameError:
        return GameError(
            f"The game's code is stuck. This loop went round {MOST_ROUNDS:,} times without ending.\n"
            f"{self._namespace.sites[error.args[0]].place}\nMake sure that it ends in every position."
        )

    def report_slowness(self, error: Exception) -> None:
        """Says, once for each cause, why the interpreter had to take over a batch."""
        cause = error.args[0] if isinstance(error, InterpreterNeededError) else f"It met {error!r}."
        if isinstance(cause, int):
            site = self._namespace.sites[cause]
            cause = f"{site.advice}\n{site.place}"
        if cause not in self._reported:
            self._reported.add(cause)
            print(f"Some moves run in the interpreter, which is far slower. {cause}", file=sys.stderr)

    def _decode(self, body: Body, arguments: list[ast.expr]) -> ast.expr:
        layout = self._layout
        parts = [body.call(Layout.part, layout, *arguments, place) for place in range(layout.parts)]
        if layout.named_tuple:
            return ast.Call(self._namespace.constant(layout.named_tuple), list(parts), [])
        return ast.Tuple(list(parts), ast.Load()) if layout.is_tuple else parts[0]

    def _write_moves(self, body: Body, legal_moves: Any, position: ast.expr, moves: ast.expr) -> ast.expr:
        encode = translate(self._namespace, Layout.encode, {"self": self._layout})
        call = body.call(legal_moves, position, rewrite=_Writing(encode, self._layout).rewrite)
        call.args.append(moves)
        return call


class _Writing(Collecting):
    """Makes `legal_moves` write each move's number into the batch's array, and return their count."""

    first, none_yet, last = "count__ = 0", "count__ == 0", "return count__"

    def __init__(self, encode: str, layout: Layout) -> None:
        parts = ", ".join(f"part{place}__" for place in range(layout.parts))
        unpacked = f"{parts}," if layout.is_tuple else parts
        whole = "".join(f"part{place}__ | 0, " for place in range(layout.parts))
        self._emit = f"{unpacked} = MOVE\nmoves__[count__] = ENCODE(({whole}))\ncount__ += 1"
        self._encode, self._layout = encode, layout

    def rewrite(self, definition: ast.FunctionDef) -> None:
        super().rewrite(definition)
        definition.args.args.append(ast.arg("moves__"))

    def one(self, item: ast.expr) -> list[ast.stmt]:
        return statements(self._emit, item, MOVE=item, ENCODE=Translated(self._encode))

    def each(self, items: Any) -> list[ast.stmt]:
        """A test of a cell is hard to predict. So a move is written either way, and counted if it passes."""
        if not is_comprehension(items) or not (tests := items.generators[-1].ifs):
            return super().each(items)
        parts = getattr(items.elt, "elts", []) if self._layout.is_tuple else [items.elt]
        if (
            len(parts) != self._layout.parts
            or not all(isinstance(part, ast.Name | ast.Constant) for part in parts)
            or any(isinstance(node, ast.NamedExpr) for node in ast.walk(items))
        ):
            return super().each(items)
        kept = (expression("KEPT(passes__, PART)", part, KEPT=Known(or_zero), PART=part) for part in parts)
        steps = "passes__ = True if TEST else False\nmoves__[count__] = ENCODE(PARTS)\ncount__ += passes__"
        test, whole = tests.pop(), ast.Tuple(list(kept), ast.Load())
        return as_loops(
            items, statements(steps, test, TEST=test, ENCODE=Translated(self._encode), PARTS=whole)
        )


def _values_only(definition: ast.FunctionDef) -> None:
    """Makes `features` return its numbers without their names."""
    returns: Any = [node for node in within(definition) if isinstance(node, ast.Return)]
    dicts = [node.value for node in returns]
    if len(dicts) != 1 or not isinstance(dicts[0], ast.Dict) or not all(dicts[0].keys):
        raise RefusalError('Give features one return, with its dict written out: return {"lead": lead, ...}.')
    numbers = [ast.BinOp(value, ast.Add(), ast.Constant(0.0)) for value in dicts[0].values]
    returns[0].value = ast.Tuple(list(numbers), ast.Load())
