"""Python's arithmetic on 64 bits. An operation gives Python's result, or leaves it to the interpreter."""

import math
import operator
from collections.abc import Callable
from functools import partial
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from gbdtbots.loading.adapters.rules import emitting
from gbdtbots.loading.adapters.rules.emitting import Choice, as_numba_does, give_up_if, is_number, is_whole

WHOLE, REAL = types.int64, types.float64
BITS = 64
LOWEST, HIGHEST = -(2**63), 2**63 - 1
EXACT = 2**53
"""Up to here, a float holds every whole number."""
MOST_DIGITS = 22
"""Ten to a higher power is no exact float."""

TOO_LARGE = "A number is too large for 64 bits. Keep it smaller, with % or by splitting it."
NO_WHOLE_NUMBER = "A fraction stands where whole numbers are kept. Divide with //, or use int(...)."
NEGATIVE_POWER = "A whole number has a negative power. Write its base as a float, as in 2.0 ** n."
NO_NUMBER = "A result is infinite or no real number."


class _Code:
    """Writes the machine code of one operation."""

    def __init__(self, context: Any, builder: Any) -> None:
        self.context, self.builder = context, builder

    def give_up_if(self, condition: Any, why: str = TOO_LARGE) -> None:
        give_up_if(self.context, self.builder, condition, why)

    def numba(self, function: Any, result: Any, *operands: Any) -> Any:
        kinds = (REAL if isinstance(each.type, ir.DoubleType) else WHOLE for each in operands)
        return self.context.get_function(function, result(*kinds))(self.builder, operands)

    def llvm(self, name: str, *operands: Any) -> Any:
        real = operands[0].type
        signature = ir.FunctionType(real, [real] * len(operands))
        return self.builder.call(self.builder.module.declare_intrinsic(name, [real], signature), operands)

    def below(self, real: Any, limit: float, why: str = TOO_LARGE) -> Any:
        size = self.llvm("llvm.fabs", real)
        self.give_up_if(self.builder.fcmp_unordered(">=", size, real.type(float(limit))), why)
        return real

    def checked(self, pair: Any) -> Any:
        self.give_up_if(self.builder.extract_value(pair, 1))
        return self.builder.extract_value(pair, 0)

    # Whole numbers

    def add(self, left: Any, right: Any) -> Any:
        return self.checked(self.builder.sadd_with_overflow(left, right))

    def subtract(self, left: Any, right: Any) -> Any:
        return self.checked(self.builder.ssub_with_overflow(left, right))

    def multiply(self, left: Any, right: Any) -> Any:
        return self.checked(self.builder.smul_with_overflow(left, right))

    def negate(self, value: Any) -> Any:
        return self.subtract(value.type(0), value)

    def invert(self, value: Any) -> Any:
        return self.builder.not_(value)

    def absolute(self, value: Any) -> Any:
        is_negative = self.builder.icmp_signed("<", value, value.type(0))
        return self.builder.select(is_negative, self.negate(value), value)

    def floor_divide(self, left: Any, right: Any) -> Any:
        equal = partial(self.builder.icmp_signed, "==")
        self.give_up_if(self.builder.and_(equal(left, left.type(LOWEST)), equal(right, right.type(-1))))
        return self.numba(operator.floordiv, WHOLE, left, right)

    def divide_with_rest(self, left: Any, right: Any) -> Any:
        parts = self.floor_divide(left, right), self.numba(operator.mod, WHOLE, left, right)
        return self.context.make_tuple(self.builder, types.UniTuple(WHOLE, 2), parts)

    def divide(self, left: Any, right: Any) -> Any:
        reals = (self.below(self.builder.sitofp(each, ir.DoubleType()), EXACT) for each in (left, right))
        return self.numba(operator.truediv, REAL, *reals)

    def shift_left(self, value: Any, count: Any) -> Any:
        self.give_up_if(self.builder.icmp_unsigned(">=", count, count.type(BITS)))
        shifted = self.builder.shl(value, count)
        self.give_up_if(self.builder.icmp_signed("!=", self.builder.ashr(shifted, count), value))
        return shifted

    def shift_right(self, value: Any, count: Any) -> Any:
        self.give_up_if(self.builder.icmp_signed("<", count, count.type(0)))
        most = count.type(BITS - 1)
        return self.builder.ashr(
            value, self.builder.select(self.builder.icmp_signed(">", count, most), most, count)
        )

    def power(self, base: Any, exponent: Any) -> Any:
        """By squaring, with one round for each bit of the exponent."""
        builder, one = self.builder, base.type(1)
        self.give_up_if(builder.icmp_signed("<", exponent, base.type(0)), NEGATIVE_POWER)
        before, loop, after = builder.block, builder.append_basic_block(), builder.append_basic_block()
        builder.branch(loop)
        builder.position_at_end(loop)
        product, square, bits = (builder.phi(base.type) for _ in range(3))
        grown = self.multiply(product, builder.select(builder.trunc(bits, ir.IntType(1)), square, one))
        rest = builder.lshr(bits, one)
        goes_on = builder.icmp_signed("!=", rest, base.type(0))
        squared = self.multiply(square, builder.select(goes_on, square, one))
        for value, first, later in ((product, one, grown), (square, base, squared), (bits, exponent, rest)):
            value.add_incoming(first, before)
            value.add_incoming(later, builder.block)
        builder.cbranch(goes_on, loop, after)
        builder.position_at_end(after)
        return grown

    # Fractions

    def real_power(self, base: Any, exponent: Any) -> Any:
        return self.below(self.llvm("llvm.pow", base, exponent), math.inf, NO_NUMBER)

    def small_power(self, base: Any, exponent: Any) -> Any:
        return self.below(self.real_power(base, exponent), EXACT)

    def to_whole(self, real: Any, rounding: str) -> Any:
        return self.builder.fptosi(self.below(self.llvm(rounding, real), EXACT), ir.IntType(BITS))

    def already_whole(self, real: Any) -> Any:
        fraction = self.builder.fcmp_unordered("!=", self.llvm("llvm.trunc", real), real)
        self.give_up_if(fraction, NO_WHOLE_NUMBER)
        return self.to_whole(real, "llvm.trunc")

    def round_to(self, real: Any, digits: Any) -> Any:
        """Scaling can round a number onto a tie. What the scaling lost then decides."""
        builder, half = self.builder, real.type(0.5)
        self.give_up_if(builder.icmp_unsigned(">", digits, digits.type(MOST_DIGITS)))
        scale = self.llvm("llvm.pow", real.type(10.0), builder.sitofp(digits, real.type))
        scaled = self.below(builder.fmul(real, scale), EXACT // 2)
        lost, nearest = (
            self.llvm("llvm.fma", real, scale, builder.fneg(scaled)),
            self.llvm("llvm.rint", scaled),
        )
        is_false_tie = builder.and_(
            builder.fcmp_ordered("==", self.llvm("llvm.fabs", builder.fsub(scaled, nearest)), half),
            builder.fcmp_ordered("!=", lost, real.type(0.0)),
        )
        settled = builder.fadd(scaled, self.llvm("llvm.copysign", half, lost))
        return builder.fdiv(builder.select(is_false_tie, settled, nearest), scale)


def _written(signature: Any, write: Callable[..., Any]) -> Choice:
    return signature, lambda context, builder, _, operands: write(_Code(context, builder), *operands)


def _operation(function: Any, write: Callable[..., Any], result: Any = WHOLE) -> Callable[..., Choice]:
    """`write` serves whole numbers and bools. Numba's floats and tuples are as Python's."""

    def choose(typing: Any, *kinds: Any) -> Choice:
        if all(map(is_whole, kinds)):
            return _written(result(*[WHOLE] * len(kinds)), write)
        return as_numba_does(typing, function, *kinds)

    return choose


def _power(typing: Any, base: Any, exponent: Any, of_whole: Choice) -> Choice:
    if is_whole(base) and is_whole(exponent):
        return of_whole
    return _written(REAL(REAL, REAL), _Code.real_power) if is_number(base) and is_number(exponent) else None


def _rounding(function: Any, instruction: str) -> Any:
    def choose(typing: Any, kind: Any) -> Choice:
        if is_whole(kind):
            return WHOLE(WHOLE), emitting.last_operand
        return (
            _written(WHOLE(REAL), partial(_Code.to_whole, rounding=instruction)) if is_number(kind) else None
        )

    return emitting.unary(function.__name__, choose)


def _round_to(typing: Any, kind: Any, digits: Any) -> Choice:
    if is_whole(kind):
        return WHOLE(kind, digits), emitting.giving_up("round is given digits for a whole number.")
    return _written(REAL(REAL, WHOLE), _Code.round_to) if is_number(kind) and is_whole(digits) else None


def _finite(typing: Any, kind: Any) -> Choice:
    if isinstance(kind, types.Float):
        return _written(REAL(REAL), lambda code, real: code.below(real, math.inf, NO_NUMBER))
    return kind(kind), emitting.last_operand


def to_whole_item(kind: Any) -> Choice:
    """A value for a place that holds whole numbers. Numba would cut off a fraction."""
    if isinstance(emitting.plain(kind), types.Float):
        return _written(WHOLE(REAL), _Code.already_whole)
    return kind(kind), emitting.last_operand


def _or_zero(typing: Any, holds: Any, kind: Any) -> Choice:
    def emit(context: Any, builder: Any, signature: Any, operands: Any) -> Any:
        is_wanted, value = operands
        if isinstance(kind, types.Optional):
            maybe = context.make_helper(builder, kind, value)
            is_none = builder.not_(cgutils.as_bool_bit(builder, maybe.valid))
            give_up_if(context, builder, builder.and_(is_wanted, is_none), NO_NUMBER)
            value = maybe.data
        value = context.cast(builder, value, emitting.plain(kind), WHOLE)
        return builder.select(is_wanted, value, value.type(0))

    return (WHOLE(types.boolean, kind), emit) if is_whole(kind) else None


choose_add = _operation(operator.add, _Code.add)
choose_multiply = _operation(operator.mul, _Code.multiply)
choose_subtract = _operation(operator.sub, _Code.subtract)

subtract = emitting.binary("subtract", choose_subtract)
divide = emitting.binary("divide", _operation(operator.truediv, _Code.divide, REAL))
floor_divide = emitting.binary("floor_divide", _operation(operator.floordiv, _Code.floor_divide))
shift_left = emitting.binary("shift_left", _operation(operator.lshift, _Code.shift_left))
shift_right = emitting.binary("shift_right", _operation(operator.rshift, _Code.shift_right))
negate = emitting.unary("negate", _operation(operator.neg, _Code.negate))
invert = emitting.unary("invert", _operation(operator.invert, _Code.invert))
power = emitting.binary("power", partial(_power, of_whole=_written(WHOLE(WHOLE, WHOLE), _Code.power)))
negative_power = emitting.binary(
    "negative_power", partial(_power, of_whole=_written(REAL(REAL, REAL), _Code.small_power))
)
"""For an exponent that is written with a minus sign, where Python mostly gives a fraction."""
finite = emitting.unary("finite", _finite)
"""For the results of `math`, which raises an error where Numba gives NaN."""
whole_item = emitting.unary("whole_item", lambda typing, kind: to_whole_item(kind))
or_zero = emitting.binary("or_zero", _or_zero)
"""The second operand if the first is true, without a branch."""
too_large = emitting.unary("too_large", lambda typing, kind: (WHOLE(kind), emitting.giving_up(TOO_LARGE)))
"""Stands for a constant beyond 64 bits."""

IN_PLACE_OF: dict[tuple[Any, int], Any] = {
    (abs, 1): emitting.unary("absolute", _operation(abs, _Code.absolute)),
    (divmod, 2): emitting.binary(
        "divmod", _operation(divmod, _Code.divide_with_rest, types.UniTuple(WHOLE, 2))
    ),
    (int, 1): _rounding(int, "llvm.trunc"),
    (pow, 2): power,
    (round, 1): _rounding(round, "llvm.rint"),
    (round, 2): emitting.binary("round_to", _round_to),
    (math.ceil, 1): _rounding(math.ceil, "llvm.ceil"),
    (math.floor, 1): _rounding(math.floor, "llvm.floor"),
    (math.trunc, 1): _rounding(math.trunc, "llvm.trunc"),
}
"""By the library's function and the number of its arguments."""
