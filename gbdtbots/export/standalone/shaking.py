"""The product's own source, less every definition that nothing reaches.

A name is followed through imports to its statement. A method is kept if its class is, and if its name
stands after a dot, or in quotes, in any code that is kept. Annotations reach nothing, as they are never run.
"""

import ast
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from importlib import import_module
from types import ModuleType

from gbdtbots.export.standalone import plain
from gbdtbots.loading.adapters.faults import source_of

PRODUCT = "gbdtbots"
LIBRARIES = {"numpy", *sys.stdlib_module_names}
PLAIN = {
    "gbdtbots.features.grids.geometry.byte_vectors": "byte_vectors",
    "gbdtbots.features.steps": "steps",
    "gbdtbots.kernels.compiling": "compiling",
    "gbdtbots.loading.adapters.faults": "faults",
    "gbdtbots.loading.adapters.rules.rules": "rules",
    "gbdtbots.models.growth": "growth",
    "gbdtbots.models.inputs": "inputs",
    "gbdtbots.models.tables.lookups": "lookups",
    "gbdtbots.seeds": "seeds",
}
"""For each module that needs Numba or a run, the module of `plain` whose definitions replace its own."""
WHOLE_CLASSES = "Rules", "Position", "Grid", "PlainBot"
"""The user's program may call any of their methods."""
READ_BY_DATACLASSES = re.compile("ClassVar|InitVar|KW_ONLY")
NEVER_CALLED = "__getstate__", "__reduce__", "draw", "transform"
"""Methods that playing does without, though the rule above would keep them."""


@dataclass(eq=False)
class Piece:
    """A statement, with the comments above it and the docstring below it."""

    node: ast.stmt
    text: str
    methods: list["Piece"] = field(default_factory=list)


def module_source(name: str) -> str:
    return source_of(vars(import_module(name)), "")


def _pieces(body: list[ast.stmt], lines: list[str], start: int) -> Iterator[Piece]:
    for node, following in zip(body, [*body[1:], None], strict=True):
        if _is_docstring(node) and node is not body[0]:
            continue
        end = (following if following and _is_docstring(following) else node).end_lineno or 0
        if isinstance(node, ast.Import | ast.ImportFrom):
            for alias in node.names:
                one = (
                    ast.ImportFrom(node.module, [alias], 0)
                    if isinstance(node, ast.ImportFrom)
                    else ast.Import([alias])
                )
                yield Piece(one, "")
        elif isinstance(node, ast.ClassDef) and node.body[0].lineno > node.lineno:
            first = (
                min(each.lineno for each in [node.body[0], *getattr(node.body[0], "decorator_list", [])]) - 1
            )
            yield Piece(node, "".join(lines[start:first]), list(_pieces(node.body, lines, first)))
        else:
            yield Piece(node, "".join(lines[start:end]))
        start = end


def _is_docstring(node: ast.stmt) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def _bound(node: ast.stmt) -> list[str]:
    """The names that it defines or, if none, the first that it uses, as in `TABLE[0] = 1`."""
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        return [node.name]
    if isinstance(node, ast.Import | ast.ImportFrom):
        return [node.names[0].asname or node.names[0].name.partition(".")[0]]
    targets = node.targets if isinstance(node, ast.Assign) else [getattr(node, "target", node)]
    names = [each for target in targets for each in ast.walk(target) if isinstance(each, ast.Name)]
    return [name.id for name in names if isinstance(name.ctx, ast.Store)] or [name.id for name in names[:1]]


def _running(node: ast.AST, skipped: tuple[str, ...] = ()) -> Iterator[ast.AST]:
    yield node
    for name, value in ast.iter_fields(node):
        is_read = name == "annotation" and value and READ_BY_DATACLASSES.search(ast.dump(value))
        if is_read or name not in ("annotation", "returns", *skipped):
            for child in value if isinstance(value, list) else [value]:
                if isinstance(child, ast.AST):
                    yield from _running(child)


class Shaker:
    def __init__(self) -> None:
        self._modules: dict[str, list[Piece]] = {}
        self._definitions: dict[str, dict[str, list[Piece]]] = {}
        self._kept: set[Piece] = set()
        self._attributes: set[str] = set()
        self._waiting: dict[str, list[tuple[str, Piece]]] = defaultdict(list)
        """Methods, by the attribute that would reach them."""
        self._queue: list[tuple[str, Piece]] = []

    def _defined(self, module: str) -> dict[str, list[Piece]]:
        if module not in self._modules:
            pieces = list[Piece]()
            for name in [module, *([f"{plain.__name__}.{PLAIN[module]}"] if module in PLAIN else [])]:
                source = module_source(name)
                new = list(_pieces(ast.parse(source).body, [f"{line}\n" for line in source.split("\n")], 0))
                new = [
                    piece for piece in new if getattr(piece.node, "module", "") != module or name == module
                ]
                replaced = {bound for piece in new for bound in _bound(piece.node)}
                pieces = [piece for piece in pieces if replaced.isdisjoint(_bound(piece.node))] + new
            self._modules[module], self._definitions[module] = pieces, defaultdict(list)
            for piece in pieces:
                for name in _bound(piece.node):
                    self._definitions[module][name].append(piece)
        return self._definitions[module]

    def reach(self, module: str, name: str = "*") -> None:
        defined = self._defined(module)
        for each in list(defined) if name == "*" else [name]:
            self._queue += [(module, piece) for piece in defined.get(each, ())]

    def use_attributes_of(self, node: ast.AST) -> None:
        names = []
        if isinstance(node, ast.Attribute):
            names = [node.attr, f"{getattr(node.value, 'id', '')}.{node.attr}"]
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            names = [node.value]
        for name in names:
            self._attributes.add(name)
            self._queue += self._waiting.pop(name, ())

    def _keep(self, module: str, piece: Piece) -> None:
        node = piece.node
        if isinstance(node, ast.Import | ast.ImportFrom):
            origin = getattr(node, "module", node.names[0].name)
            if origin.startswith(f"{PRODUCT}."):
                self.reach(origin, node.names[0].name)
            elif origin.partition(".")[0] not in LIBRARIES:
                raise ImportError(f"{module} needs {origin}, and has no plain form")
        for each in _running(node, ("body",) if piece.methods else ()):
            self.use_attributes_of(each)
            if isinstance(each, ast.Name):
                self.reach(module, each.id)
            elif isinstance(each, ast.Attribute) and isinstance(each.value, ast.Name):
                other = vars(sys.modules[module]).get(each.value.id)
                if isinstance(other, ModuleType) and other.__name__.startswith(f"{PRODUCT}."):
                    self.reach(other.__name__, each.attr)
        for method in piece.methods:
            owner, inner = _bound(node)[0], method.node
            name = inner.name if isinstance(inner, ast.FunctionDef) and owner not in WHOLE_CLASSES else "__"
            if name in NEVER_CALLED:
                continue
            calls = [f"{owner}.{name}", f"cls.{name}"] if "@classmethod" in method.text else [name]
            if (name.startswith("__")) or self._attributes.intersection(calls):
                self._queue.append((module, method))
            for call in calls:
                self._waiting[call].append((module, method))

    def sources(self) -> dict[str, str]:
        while self._queue:
            module, piece = self._queue.pop()
            if piece not in self._kept:
                self._kept.add(piece)
                self._keep(module, piece)
        modules = sorted(self._modules.items())
        return {name: self._text(pieces) for name, pieces in modules if not self._kept.isdisjoint(pieces)}

    def _text(self, pieces: list[Piece]) -> str:
        imports, texts = dict[str, list[str]](), list[str]()
        for piece in filter(self._kept.__contains__, pieces):
            if piece.text:
                methods = "".join(method.text for method in piece.methods if method in self._kept)
                text = piece.text + (methods or ("    pass\n" if piece.methods else ""))
                # Kernels ask for unsigned indices to be quick. NumPy 1 would add them up as floats.
                texts.append(text.replace("np.uint64(", "int(") if "kernel\ndef " in text else text)
            else:
                start, _, name = ast.unparse(piece.node).partition("import ")
                imports.setdefault(f"{start}import " if start else f"import {name}", []).append(
                    name if start else ""
                )
        titles = [piece.text for piece in pieces if _is_docstring(piece.node)]
        lines = [f"{start}{', '.join(names)}\n" for start, names in imports.items()]
        return "".join(
            [
                *titles[:1],
                *(f"# {title.splitlines()[0].strip(chr(34))}\n" for title in titles[1:]),
                *lines,
                *texts,
            ]
        )
