"""Which argument of a call goes to which parameter."""

import ast
import inspect
from copy import deepcopy
from typing import Any

from gbdtbots.loading.adapters.rules.advice import MistakeError, RefusalError
from gbdtbots.loading.adapters.rules.syntax import expression


def signature_of(definition: ast.FunctionDef) -> inspect.Signature:
    """Its defaults are syntax."""
    arguments, parameter = definition.args, inspect.Parameter
    if arguments.vararg or arguments.kwarg:
        raise RefusalError("Give the function plain parameters, without * or **.", definition)
    plain = [*arguments.posonlyargs, *arguments.args]
    defaults = [*[None] * (len(plain) - len(arguments.defaults)), *arguments.defaults, *arguments.kw_defaults]
    return inspect.Signature(
        [
            parameter(
                each.arg,
                parameter.POSITIONAL_OR_KEYWORD if each in plain else parameter.KEYWORD_ONLY,
                default=default or parameter.empty,
            )
            for each, default in zip([*plain, *arguments.kwonlyargs], defaults, strict=True)
        ]
    )


def spread(call: ast.Call, signature: inspect.Signature, given: int = 0) -> list[ast.expr]:
    """The arguments, with `*pair` written out as the parameters that are still wanted."""
    starred = [each for each in call.args if isinstance(each, ast.Starred)]
    if not starred:
        return call.args
    named = {keyword.arg for keyword in call.keywords}
    wanted = [each for each in signature.parameters.values() if each.default is each.empty]
    count = sum(each.name not in named for each in wanted) - given - len(call.args) + len(starred)
    pops = any(getattr(node, "attr", "").startswith("pop") for each in starred for node in ast.walk(each))
    if pops or count % len(starred):
        raise RefusalError("Unpack the tuple into names first, and pass those.")
    written: list[ast.expr] = []
    for each in call.args:
        places = range(count // len(starred))
        whole = each.value if isinstance(each, ast.Starred) else None
        written += [expression(f"ALL[{n}]", each, ALL=deepcopy(whole)) for n in places] if whole else [each]
    return written


def bind(name: str, signature: inspect.Signature, arguments: list[Any], named: dict[str, Any]) -> Any:
    try:
        bound = signature.bind(*arguments, **named)
    except TypeError as error:
        raise MistakeError(f"The call of {name} does not fit its parameters: {error}.") from None
    bound.apply_defaults()
    return bound.arguments
