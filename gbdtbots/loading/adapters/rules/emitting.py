"""Tools for operations that choose their machine code by the types of their operands.

Such an operation is a Numba intrinsic. Unlike an overload, it is no function of its own to compile.
"""

from collections.abc import Callable
from typing import Any

from numba import types
from numba.extending import intrinsic

from gbdtbots.loading.adapters.rules.signals import InterpreterNeededError

Emit = Callable[[Any, Any, Any, Any], Any]
"""Takes Numba's context, LLVM's builder, the signature and the operands."""
Choice = tuple[Any, Emit] | None
"""A signature, to which Numba converts the operands, and its code. None if the types do not fit."""


def unary(name: str, choose: Callable[[Any, Any], Choice]) -> Any:
    return _named(name, lambda typing, value: choose(typing, value))


def binary(name: str, choose: Callable[[Any, Any, Any], Choice]) -> Any:
    return _named(name, lambda typing, left, right: choose(typing, left, right))


def _named(name: str, choose: Callable[..., Choice]) -> Any:
    choose.__name__ = choose.__qualname__ = name  # the cache tells operations apart by it
    return intrinsic(choose)


def plain(kind: Any) -> Any:
    """The type without None among its values. Numba raises an error where it meets None after all."""
    return kind.type if isinstance(kind, types.Optional) else kind


def is_whole(kind: Any) -> bool:
    return isinstance(plain(kind), types.Integer | types.Boolean)


def is_number(kind: Any) -> bool:
    return is_whole(kind) or isinstance(plain(kind), types.Float)


def as_numba_does(typing: Any, function: Any, *kinds: Any) -> Choice:
    callee = typing.resolve_value_type(function)
    if (found := callee.get_call_type(typing, kinds, {})) is None:
        return None

    def emit(context: Any, builder: Any, signature: Any, operands: Any) -> Any:
        return context.get_function(callee, found)(builder, operands)

    return found.return_type(*found.args), emit


def last_operand(context: Any, builder: Any, signature: Any, operands: Any) -> Any:
    context.nrt.incref(builder, signature.return_type, operands[-1])
    return operands[-1]


def give_up_if(context: Any, builder: Any, condition: Any, why: str) -> None:
    with builder.if_then(condition, likely=False):
        context.call_conv.return_user_exc(builder, InterpreterNeededError, (why,))


def giving_up(why: str) -> Emit:
    """Code that never gets as far as its result."""

    def emit(context: Any, builder: Any, signature: Any, operands: Any) -> Any:
        give_up_if(context, builder, context.get_constant(types.boolean, True), why)
        return context.get_constant_null(signature.return_type)

    return emit
