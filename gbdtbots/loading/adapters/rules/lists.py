"""Python's lists, where compiled code holds arrays: the position's lists, and long constants.

An array's `+` would add, its `==` would compare item by item, and its slice would be a view.
"""

import operator
from collections.abc import Callable
from functools import cache, partial
from typing import Any

from numba import types
from numba.core import cgutils
from numba.cpython.listobj import ListInstance
from numba.extending import intrinsic

from gbdtbots.kernels.compiling import jit
from gbdtbots.loading.adapters.rules import arithmetic, emitting
from gbdtbots.loading.adapters.rules.emitting import Choice, as_numba_does, is_number, is_whole, plain
from gbdtbots.loading.adapters.rules.signals import InterpreterNeededError

MIXED_ITEMS = (
    "A list is given another kind of item than it began with. Begin it with 0 or 0.0, as it will hold."
)
TUPLE_OR_LIST = "A tuple is compared with a list. Make both tuples, or both lists."
GROWING_FIELD = "A list of the position, or a constant one, changes its length."
UNEQUAL_LENGTHS = "A strict zip is given lists of different lengths."
ARRAY_AS_VALUE = "A list stands before `and` or `or`. Test its length with `if`."


def _by_types(choose: Callable[..., Any]) -> Any:
    """A function for compiled code. `choose` gets its arguments' types, and returns its body."""

    @cache  # Numba holds only a weak reference to it
    def body(*kinds: Any) -> Any:
        return jit(choose(*kinds), boundscheck=True, error_model="python")

    def compiled(typing: Any, *kinds: Any) -> Choice:
        return as_numba_does(typing, body(*kinds), *kinds)

    return (emitting.unary if choose.__code__.co_argcount == 1 else emitting.binary)(
        choose.__name__, compiled
    )


def _is_array(kind: Any) -> bool:
    return isinstance(plain(kind), types.Array)


def _is_list(kind: Any) -> bool:
    return isinstance(plain(kind), types.Array | types.List)


def _is_sequence(kind: Any) -> bool:
    return _is_list(kind) or isinstance(plain(kind), types.BaseTuple)


def _holds_lists(kind: Any) -> bool:
    kind = plain(kind)
    if isinstance(kind, types.Array):
        return bool(kind.ndim > 1)
    items = [kind.dtype] if isinstance(kind, types.List) else kind if _is_sequence(kind) else []
    return any(_is_list(item) or _holds_lists(item) for item in items)


# Copies


@_by_types
def _listed(items: Any) -> Any:
    return lambda items: [items[index] for index in range(len(items))]


def _as_list(typing: Any, kind: Any) -> Choice:
    return (
        as_numba_does(typing, _listed, plain(kind))
        if _is_array(kind)
        else (kind(kind), emitting.last_operand)
    )


as_list = emitting.unary("as_list", _as_list)
"""A list with an array's items. Rows stay shared, as in a slice. Anything else is left as it is."""


@_by_types
def shallow_copy(items: Any) -> Any:
    if isinstance(items, types.UniTuple):
        return lambda items: list(items)
    return (lambda items: as_list(items)) if _is_array(items) else lambda items: items.copy()


@_by_types
def deep_copy(items: Any) -> Any:
    if _holds_lists(items):
        return lambda items: [deep_copy(row) for row in items]
    return lambda items: shallow_copy(items)


# Operators


@_by_types
def _joined(left: Any, right: Any) -> Any:
    return lambda left, right: as_list(left) + as_list(right)


@_by_types
def _repeated(left: Any, right: Any) -> Any:
    return lambda left, right: as_list(left) * as_list(right)


@_by_types
def _extended(items: Any, more: Any) -> Any:
    def extended(items: Any, more: Any) -> Any:
        for item in list(more):
            items.append(item_for(items, item))
        return items

    return extended


def _add(typing: Any, left: Any, right: Any) -> Choice:
    if _is_array(left) or _is_array(right):
        return as_numba_does(typing, _joined, left, right)
    return arithmetic.choose_add(typing, left, right)


def _multiply(typing: Any, left: Any, right: Any) -> Choice:
    if _is_array(left) or _is_array(right):
        return as_numba_does(typing, _repeated, left, right)
    return arithmetic.choose_multiply(typing, left, right)


def _in_place(function: Any, otherwise: Callable[..., Choice], typing: Any, left: Any, right: Any) -> Choice:
    if _is_array(left):
        return left(left, right), emitting.giving_up(GROWING_FIELD)
    if not isinstance(left, types.List | types.Set):
        return otherwise(typing, left, right)
    if function is operator.iadd and left != right:
        return as_numba_does(typing, _extended, left, right)
    return as_numba_does(typing, function, left, right)


add = emitting.binary("add", _add)
multiply = emitting.binary("multiply", _multiply)
add_in_place = emitting.binary("add_in_place", partial(_in_place, operator.iadd, _add))
multiply_in_place = emitting.binary("multiply_in_place", partial(_in_place, operator.imul, _multiply))
subtract_in_place = emitting.binary(
    "subtract_in_place", partial(_in_place, operator.isub, arithmetic.choose_subtract)
)


# Comparisons and truth


@_by_types
def _same_items(left: Any, right: Any) -> Any:
    # A constant list may be held as a tuple, and `tuple(...)` as a list, so their types prove nothing.
    is_unsure = _is_list(left) != _is_list(right)

    def same_items(left: Any, right: Any) -> bool:
        if len(left) != len(right):
            return False
        for index in range(len(left)):
            if not equal(left[index], right[index]):
                return False
        if is_unsure:
            raise InterpreterNeededError(TUPLE_OR_LIST)
        return True

    return same_items


@_by_types
def _is_among(wanted: Any, items: Any) -> Any:
    def is_among(wanted: Any, items: Any) -> bool:
        for item in items:  # noqa: SIM110
            if equal(item, wanted):
                return True
        return False

    return is_among


def _never(left: Any, right: Any) -> Choice:
    return types.boolean(left, right), lambda *_: cgutils.false_bit


def _equal(typing: Any, left: Any, right: Any) -> Choice:
    if not any(_is_list(kind) or _holds_lists(kind) for kind in (left, right)):
        return as_numba_does(typing, operator.eq, left, right)
    if _is_sequence(left) and _is_sequence(right):
        return as_numba_does(typing, _same_items, plain(left), plain(right))
    return (
        as_numba_does(typing, operator.is_, left, right)
        if types.none in (left, right)
        else _never(left, right)
    )


def _among(typing: Any, wanted: Any, items: Any) -> Choice:
    if _is_list(wanted) or _is_list(items) or _holds_lists(items):
        return as_numba_does(typing, _is_among, wanted, items)
    if isinstance(items, types.Set | types.RangeType) and isinstance(wanted, types.Float):
        return as_numba_does(typing, _is_among, wanted, items)  # Numba would cut off the fraction
    if (found := as_numba_does(typing, operator.contains, items, wanted)) is None:
        return None
    signature, emit = found
    return types.boolean(*signature.args[::-1]), lambda context, builder, _, operands: emit(
        context, builder, signature, operands[::-1]
    )


@_by_types
def _has_items(items: Any) -> Any:
    if isinstance(items, types.Optional):
        return lambda items: items is not None and len(items) > 0
    return lambda items: len(items) > 0


def _truth(typing: Any, kind: Any) -> Choice:
    if isinstance(kind, types.Array | types.RangeType) or _is_array(kind):
        return as_numba_does(typing, _has_items, kind)
    return kind(kind), emitting.last_operand


def _no_array(typing: Any, kind: Any) -> Choice:
    return kind(kind), emitting.giving_up(ARRAY_AS_VALUE) if _is_array(kind) else emitting.last_operand


equal = emitting.binary("equal", _equal)
among = emitting.binary("among", _among)
testable = emitting.unary("testable", _truth)
"""A value that Numba finds true just where Python finds the operand true."""
no_array = emitting.unary("no_array", _no_array)
"""For an operand of `and` or `or` that is both tested and kept."""


def _equally_long(typing: Any, kinds: Any, strict: Any) -> Choice:
    lengths = [as_numba_does(typing, len, kind) for kind in kinds]

    def emit(context: Any, builder: Any, signature: Any, operands: Any) -> Any:
        first, *others = (
            length[1](context, builder, length[0], [items])
            for length, items in zip(lengths, cgutils.unpack_tuple(builder, operands[0]), strict=True)
            if length
        )
        for other in others:
            differs = builder.icmp_signed("!=", first, other)
            emitting.give_up_if(context, builder, builder.and_(operands[1], differs), UNEQUAL_LENGTHS)
        return emitting.last_operand(context, builder, signature, operands[:1])

    return (kinds(kinds, types.boolean), emit) if all(lengths) else None


equally_long = emitting.binary("equally_long", _equally_long)
"""The lists for a `zip`, and whether it is strict. It gives the lists."""


# Stores


def _item_for(typing: Any, items: Any, item: Any) -> Choice:
    items, item = plain(items), types.unliteral(item)
    held = getattr(items, "dtype", item)
    if _is_array(items) and items.ndim > 1 and not isinstance(item, types.BaseTuple):
        advice = "A row of the position is replaced under another name. Write self.NAME[row] = ..."
        return item(items, item), emitting.giving_up(advice)
    if isinstance(held, types.Integer) and is_number(item) and (whole := arithmetic.to_whole_item(item)):
        signature, emit = whole
        return signature.return_type(items, *signature.args), lambda context, builder, _, operands: emit(
            context, builder, signature, operands[1:]
        )
    if isinstance(held, types.Boolean) and is_whole(item) and held != item:
        return held(items, types.int64), _to_bool
    if is_number(held) and not isinstance(held, types.Float) and isinstance(item, types.Float):
        return held(items, item), emitting.giving_up(MIXED_ITEMS)
    if isinstance(item, types.BaseTuple) and not _fits(typing, item, held):
        return item(items, item), emitting.giving_up(MIXED_ITEMS)
    return item(items, item), emitting.last_operand


def _fits(typing: Any, item: Any, held: Any) -> bool:
    """Whether a tuple goes into a list of tuples, or into a row of an array, without loss."""
    if isinstance(held, types.BaseTuple):
        return bool(typing.unify_pairs(item, held) == held)
    return all(map(is_whole, item))


def _to_bool(context: Any, builder: Any, signature: Any, operands: Any) -> Any:
    number = operands[1]
    emitting.give_up_if(context, builder, builder.icmp_unsigned(">", number, number.type(1)), MIXED_ITEMS)
    return builder.trunc(number, cgutils.bool_t)


item_for = emitting.binary("item_for", _item_for)
"""An item that is about to be stored in these items. Numba would convert it, whatever is lost."""


@_by_types
def items_for(target: Any, items: Any) -> Any:
    """As `item_for`, for a slice or for `extend`."""
    if target == items and isinstance(items, types.List):
        return lambda target, items: items.copy()
    return lambda target, items: [item_for(target, item) for item in items]


@_by_types
def fill(field: Any, items: Any) -> Any:
    """Assigns to a list of the position, which stays where it is."""
    has_rows = field.ndim > 1

    def fill_numbers(field: Any, items: Any) -> None:
        if len(items) != len(field):
            raise InterpreterNeededError(GROWING_FIELD)
        for index, item in enumerate(items):
            field[index] = arithmetic.whole_item(item)

    def fill_rows(field: Any, items: Any) -> None:
        if len(items) != len(field):
            raise InterpreterNeededError(GROWING_FIELD)
        for index, row in enumerate(items):
            fill(field[index], row)

    return fill_rows if has_rows else fill_numbers


@_by_types
def snapshot(items: Any) -> Any:
    """Items that stay as they are while the position's lists are filled."""
    if _holds_lists(items):
        return lambda items: deep_copy(items)
    return lambda items: as_list(items)


# Which lists are the same


@intrinsic  # type: ignore[untyped-decorator]
def _span(typing: Any, kind: Any) -> Choice:
    """Where a list begins and ends in memory. Spans overlap just where lists share their items."""

    def emit(context: Any, builder: Any, signature: Any, operands: Any) -> Any:
        word = context.get_value_type(types.int64)
        if _is_array(kind):
            array = context.make_array(kind)(context, builder, operands[0])
            start, size = array.data, builder.mul(array.nitems, array.itemsize)
        else:
            start, size = ListInstance(context, builder, kind, operands[0]).meminfo, word(1)
        start = builder.ptrtoint(start, word)
        return context.make_tuple(builder, signature.return_type, [start, builder.add(start, size)])

    return types.UniTuple(types.int64, 2)(kind), emit


def _may_change(kind: Any) -> bool:
    if _is_array(kind):
        return bool(plain(kind).mutable)
    return _is_list(kind) or _holds_lists(kind)


@_by_types
def _overlap(left: Any, right: Any) -> Any:
    if isinstance(left, types.Optional):
        return lambda left, right: left is not None and shares(present(left), right)
    if isinstance(left, types.Tuple | types.NamedTuple):
        return lambda left, right: shares(left[0], right) or shares(left[1:], right)
    if _holds_lists(left) and not _is_array(left):

        def by_rows(left: Any, right: Any) -> bool:
            for row in left:  # noqa: SIM110
                if shares(row, right):
                    return True
            return False

        return by_rows
    if isinstance(right, types.Optional) or (_holds_lists(right) and not _is_array(right)):
        return lambda left, right: shares(right, left)
    return lambda left, right: _span(left)[0] < _span(right)[1] and _span(right)[0] < _span(left)[1]


def _shares(typing: Any, left: Any, right: Any) -> Choice:
    if _may_change(left) and _may_change(right):
        return as_numba_does(typing, _overlap, left, right)
    return _never(left, right)


shares = emitting.binary("shares", _shares)
"""Whether a change to one value, or to a list within it, would show in the other."""


@_by_types
def stays_elsewhere(items: Any, targets: Any) -> Any:
    """Whether assigning these items would leave one list in two places of the position.

    A list of the position may move only if its old place is among the `targets`, which all get new lists.
    """
    if not _may_change(items) or not (_is_array(items) or _holds_lists(items)):
        return lambda items, targets: False
    if _is_array(items):
        return lambda items, targets: not _lies_in(items, targets)

    def by_rows(items: Any, targets: Any) -> bool:
        for index in range(len(items)):
            if stays_elsewhere(items[index], targets):
                return True
            for earlier in range(index):
                if shares(items[earlier], items[index]):
                    return True
        return False

    return by_rows


@_by_types
def _lies_in(items: Any, targets: Any) -> Any:
    if not len(targets):
        return lambda items, targets: False
    return lambda items, targets: (
        (_span(targets[0])[0] <= _span(items)[0] and _span(items)[1] <= _span(targets[0])[1])
        or _lies_in(items, targets[1:])
    )


present = emitting.unary("present", lambda typing, kind: (plain(kind)(plain(kind)), emitting.last_operand))
"""A value that might have been None, and was found not to be. Only then can it be an index."""
