"""Teaches Numba to hold an LLVM vector as one value, with operators that work element by element."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import lower_builtin, models, register_model, type_callable


def broadcast(context: Any, builder: Any, value: Any, value_type: Any, vector: Any) -> Any:
    """A number in every element of the Numba type `vector`. A value of that type is left as it is."""
    if value_type == vector:
        return value
    shape, number = context.get_value_type(vector), context.cast(builder, value, value_type, vector.element)
    first_element = builder.insert_element(shape(None), number, ir.IntType(32)(0))
    return builder.shuffle_vector(
        first_element, first_element, ir.VectorType(ir.IntType(32), shape.count)(None)
    )


def item_pointer(context: Any, builder: Any, signature: Any, arguments: Any, target: Any) -> Any:
    """To item `arguments[1]` of the contiguous array `arguments[0]`."""
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    return builder.bitcast(builder.gep(data, [arguments[1]]), target.as_pointer())


def define_vector(vector: Any, shape: Any, instructions: dict[Callable[..., Any], str]) -> None:
    """`vector` is the one instance of its Numba type, which names the type of an element as `element`."""
    register_model(type(vector))(lambda manager, _: models.PrimitiveModel(manager, vector, shape))
    for function, instruction in instructions.items():
        _define_operator(vector, function, instruction)


def _define_operator(vector: Any, function: Callable[..., Any], instruction: str) -> None:
    def result_type(left: Any, right: Any) -> Any:
        return vector if vector in (left, right) else None

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pairs = zip(arguments, signature.args, strict=True)
        return getattr(builder, instruction)(*(broadcast(context, builder, *pair, vector) for pair in pairs))

    type_callable(function)(lambda context: result_type)
    kind = type(vector)
    for operand_types in (kind, kind), (kind, types.Number), (types.Number, kind):
        lower_builtin(function, *operand_types)(emit)
