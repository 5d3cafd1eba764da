"""The loops over a batch, compiled together with one game's rules."""

import ast
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from gbdtbots.adapters.faults import GameError
from gbdtbots.adapters.rules.layout import Layout
from gbdtbots.adapters.rules.syntax import as_loops, is_comprehension, statements
from gbdtbots.adapters.rules.translation import POSITION, Translated, Translator, cannot_compile

_ADVICE = {
    r"[Cc]annot unify|[Cc]an't unify": "A name, a list or a function's result holds different kinds of thing "
    "at different times. Keep each to one kind, such as whole numbers or pairs, and write -1 for None.",
    r"unicode_type|Literal\[str\]": "Compiled rules work with whole numbers, not text. Number the things, "
    "as in ROLL, HOLD = 0, 1, and give moves their words in notation(self, move).",
    r"list\(undefined\)": "Nothing shows what this empty list will hold. Append to it in the same function.",
    r"getitem|setitem": "An index must be a whole number (divide with //), and only lists can be changed.",
    r"": "Write this with plain loops over whole numbers, tuples and lists.",
}


class CompiledLoops:
    def __init__(self, layout: Layout, loops: Sequence[Callable[..., Any]]) -> None:
        self._layout, self._translator = layout, Translator(layout)
        rules = type(layout.start)
        self._translator.replacements = {
            Layout.load: lambda body, arguments: body.call(Layout.unpack, layout, *arguments[1:]),
            Layout.store: lambda body, arguments: body.call(Layout.pack, layout, *arguments[1:]),
            Layout.decode: self._decode,
            Layout.write_moves: lambda body, arguments: self._write_moves(
                body, rules.legal_moves, *arguments
            ),
            Layout.feature_values: lambda body, arguments: body.call(
                rules.features, *arguments, rewrite=_values_only
            ),
        }
        known = {"layout": layout, "position": POSITION}
        names = [self._translator.function(loop, known) for loop in loops]
        self.functions = dict(zip(loops, self._translator.finish(names), strict=True))

    def explain(self, error: Exception) -> GameError:
        """Numba names a place in each function on the way to the fault, the innermost first."""
        text = re.sub(r"\x1b\[\d*m", "", str(error))
        ours = re.compile(r"adapters[/\\]rules[/\\]\w+\.py$|game[/\\](grid|rules)\.py$")
        sources = {file: source for file, source in self._translator.sources.items() if not ours.search(file)}
        places = [
            (found.start(), file, int(found[1] or found[2]))
            for file in sources
            for found in re.finditer(rf'{re.escape(Path(file).name)}(?:", line (\d+)| \((\d+)\))', text)
        ]
        _, file, line = min(places, default=(0, next(iter(sources)), 1))
        advice = next(advice for pattern, advice in _ADVICE.items() if re.search(pattern, text))
        return cannot_compile(file, line, sources[file].split("\n")[line - 1], advice)

    def _decode(self, body: Any, arguments: list[ast.expr]) -> ast.expr:
        layout = self._layout
        parts = [body.call(Layout.part, layout, *arguments, place) for place in range(layout.parts)]
        return ast.Tuple(parts, ast.Load()) if layout.is_tuple else parts[0]

    def _write_moves(self, body: Any, legal_moves: Any, position: ast.expr, moves: ast.expr) -> ast.expr:
        encode = self._translator.function(Layout.encode, {"self": self._layout})
        call: ast.Call = body.call(legal_moves, position, rewrite=_Writing(encode, self._layout).rewrite)
        call.args.append(moves)
        return call


class _Writing(ast.NodeTransformer):
    """Makes `legal_moves` write each move's number into the batch's array, and return their count."""

    def __init__(self, encode: str, layout: Layout) -> None:
        parts = ", ".join(f"part{place}__" for place in range(layout.parts))
        unpacked = f"{parts}," if layout.is_tuple else parts
        whole = "".join(f"part{place}__ | 0, " for place in range(layout.parts))
        self._emit = f"{unpacked} = MOVE\nmoves__[count__] = ENCODE(({whole}))\ncount__ += 1"
        self._encode = encode

    def rewrite(self, definition: ast.FunctionDef) -> None:
        self.generic_visit(definition)
        definition.args.args.append(ast.arg("moves__"))
        definition.body = [
            *statements("count__ = 0", definition),
            *definition.body,
            *statements("return count__", definition),
        ]

    def _one(self, move: ast.expr) -> list[ast.stmt]:
        return statements(self._emit, move, MOVE=move, ENCODE=Translated(self._encode))

    def _each(self, moves: Any) -> list[ast.stmt]:
        if is_comprehension(moves):
            return as_loops(moves, self._one(moves.elt))
        if isinstance(moves, ast.List | ast.Tuple):
            return [statement for move in moves.elts for statement in self._one(move)]
        if isinstance(moves, ast.IfExp):
            branches = (self._each(branch) or [ast.Pass()] for branch in (moves.body, moves.orelse))
            return [ast.copy_location(ast.If(moves.test, *branches), moves)]
        if isinstance(moves, ast.BoolOp) and isinstance(moves.op, ast.Or):
            first, *others = map(self._each, moves.values)
            none_yet = ast.parse("count__ == 0", mode="eval").body
            return first + [ast.If(none_yet, other, []) for other in others if other]
        loop: Any = statements("for move__ in MOVES: pass", moves, MOVES=moves)[0]
        loop.body = self._one(ast.copy_location(ast.Name("move__", ast.Load()), moves))
        return [loop]

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        return node

    def visit_Return(self, node: ast.Return) -> list[ast.stmt]:
        return [*(self._each(node.value) if node.value else []), *statements("return count__", node)]

    def visit_Expr(self, node: ast.Expr) -> Any:
        if isinstance(node.value, ast.Yield) and node.value.value:
            return self._one(node.value.value)
        return self._each(node.value.value) if isinstance(node.value, ast.YieldFrom) else node


def _values_only(definition: ast.FunctionDef) -> None:
    """Makes `features` return its numbers without their names."""
    returns: Any = [node for node in ast.walk(definition) if isinstance(node, ast.Return)]
    dicts = [node.value for node in returns]
    if len(dicts) != 1 or not isinstance(dicts[0], ast.Dict) or not all(dicts[0].keys):
        raise ValueError('Give features one return, with its dict written out: return {"lead": lead, ...}.')
    numbers = [ast.BinOp(value, ast.Add(), ast.Constant(0.0)) for value in dicts[0].values]
    returns[0].value = ast.Tuple(list(numbers), ast.Load())
