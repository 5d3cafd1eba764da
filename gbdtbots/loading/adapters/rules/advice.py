"""What a user is told about code that cannot be compiled."""

import ast
import re

from gbdtbots.loading.adapters.faults import GameError

NO_DICT = "Use a list that is indexed by number in place of a dict."
NO_GLOBAL = "Keep all that changes in the position: set it in start, as self.NAME."
NO_KEY = "Write a loop that keeps the best so far, or sort pairs of (key, item)."
NO_RANDOM = "Rules draw no random numbers. Set self.turn = CHANCE, and list the outcomes as moves."
NO_NUMPY = "Use lists in place of NumPy. An array becomes one with .tolist(), at the top of the file."
KEEPS_LENGTH = "A list of the position keeps its length. Give it room in start, and keep a count."
COPY_STAYS = (
    "A copy of the position stays in the function that made it. Write trial = copy(self) there, "
    "once for each name, and neither return it nor put it in a list."
)
FOR_SYNTAX: dict[type, str] = {
    ast.Dict: NO_DICT,
    ast.DictComp: NO_DICT,
    ast.Lambda: "Write a function with `def`, or a loop, in place of the lambda.",
    ast.NamedExpr: "Use := only in the test of an `if` or a `while`. Here, assign on a line of its own.",
    ast.Try: "Test with `if` in place of `try`.",
    ast.With: "Leave out `with`.",
    ast.Global: NO_GLOBAL,
    ast.Nonlocal: "Return the value in place of `nonlocal`.",
    ast.Import: "Move the import to the top of the file.",
    ast.ImportFrom: "Move the import to the top of the file.",
    ast.ClassDef: "Use whole numbers, tuples and lists in place of a class.",
}
_FOR_NUMBA = {
    r"[Cc]annot unify|[Cc]an't unify": "A name, a list or a function's result holds different kinds of thing "
    "at different times. Keep each to one kind, such as whole numbers or pairs, and write -1 for None.",
    r"TableRow|Unknown attribute .* of type (?!UniTuple|Tuple|Optional|Literal)[A-Z]": "Of a table's rows, "
    "compiled rules read the attributes that are a number in every row, or equally many. Put anything else "
    "in a list of its own, at the top of the file, and let the position hold the row's number.",
    r"unicode_type|Literal\[str\]": "Compiled rules work with whole numbers, not text. Number the things, "
    "as in ROLL, HOLD = 0, 1, and give moves their words in notation(self, move).",
    r"(list|set)\(undefined\)": "Nothing shows what this empty list or set will hold. "
    "Add to it in the same function.",
    r"recurs": "Begin the function with the case in which it returns without calling itself.",
    r"getitem|setitem": "An index must be a whole number (divide with //, and put int(...) around a "
    "comparison), and only lists can be changed.",
    r"": "Write this with plain loops over whole numbers, tuples and lists.",
}


class RefusalError(Exception):
    """Holds advice. The translation adds the file, and the line unless a node is given."""

    def __init__(self, advice: str, node: ast.AST | None = None) -> None:
        super().__init__(advice)
        self.line: int | None = getattr(node, "lineno", None)


class MistakeError(RefusalError):
    """Running the game in the interpreter would not help."""


def for_numba(message: str) -> str:
    return next(advice for pattern, advice in _FOR_NUMBA.items() if re.search(pattern, message))


def cannot_compile(file: str, source: str, line: int, advice: str, is_mistake: bool = False) -> GameError:
    text = "".join(source.split("\n")[line - 1 : line]).strip()
    way_out = " To run the game without compiling, far more slowly, set compiled = False in its class."
    return GameError(
        f"Cannot compile {file}, line {line}\n    {text}\n{advice}{'' if is_mistake else way_out}"
    )
