"""For `features.steps`: like steps that do not wait for each other are one call of NumPy."""

from typing import Any

import numpy as np

from gbdtbots.features.steps import SOURCES_OF_A_KIND, TOP_CODE, Operation

COMBINE: dict[int, Any] = {
    Operation.ADD: np.add,
    Operation.SUBTRACT: lambda left, right: np.subtract(
        left, right, np.zeros_like(left), where=left != right
    ),
    Operation.MULTIPLY: np.multiply,
    Operation.HIGHER: np.maximum,
    Operation.LOWER: np.minimum,
    Operation.EQUAL: np.equal,
    Operation.BELOW: np.less,
}
READS, OUTPUTS = (Operation.READ, Operation.READ_AT), (Operation.CODE, Operation.BIN)

_plans: dict[int, tuple[Any, ...]] = {}


def _plan(steps: Any, constants: Any) -> list[tuple[Any, ...]]:
    """The steps in groups. Each step gets a register of its own, so that their order is free."""
    writers, depths, groups = dict[int, int](), list[int](), dict[Any, list[Any]]()
    for number, (operation, target, first, second, place, start, size) in enumerate(steps.tolist()):
        first, second = writers.get(first, 0), writers.get(second, 0)
        depth = 0 if operation in (Operation.CONSTANT, Operation.READ) else depths[first] + 1
        depths.append(max(depth, depths[second] + 1) if operation in COMBINE else depth)
        if operation in OUTPUTS:
            depths[number] = len(steps)
        else:
            writers[target] = number
        source = (*divmod(place, SOURCES_OF_A_KIND), size) if operation in READS else ()
        group = groups.setdefault((depths[number], operation, source), [])
        group.append((number, first, second, place, start, size))
    plan = []
    for (_, operation, source), group in sorted(groups.items()):
        target, first, second, place, start, size = np.array(group).T.copy()
        start, size = start[:, None], size[:, None]
        entries = np.arange(size.max())
        table = (
            None
            if source
            else np.where(entries < size, np.r_[constants, 0].take(start + entries, mode="clip"), np.inf)
        )
        plan.append((Operation(operation), source, target, first, second, place, start, size, table))
    return plan


def _within(numbers: Any, size: Any) -> Any:
    return np.minimum(np.fmax(numbers, 0), size - 1).astype(np.intp)


def _owners(offsets: Any) -> Any:
    return np.arange(len(offsets) - 1).repeat(np.diff(offsets))


def evaluate(steps: Any, constants: Any, register_count: int, *arguments: Any) -> None:
    *sources, offsets, count, codes, _ = arguments
    if id(steps) not in _plans:
        _plans[id(steps)] = steps, _plan(steps, constants)
    registers = np.empty((len(steps), count))
    for operation, source, target, first, second, place, start, size, table in _plans[id(steps)][1]:
        if source:
            kind, number, by_move = source
            raw, own = sources[kind][number], by_move or not len(offsets)
            if operation == Operation.READ:  # one position's row serves all its moves
                raw = raw if own or len(raw) == 1 else raw[_owners(offsets)]
                registers[target] = raw.take(start[:, 0], axis=1, mode="clip").T
            else:
                rows = np.arange(count) if own else _owners(offsets)
                registers[target] = raw[rows, _within(start + registers[first], raw.shape[1])]
        elif operation == Operation.CONSTANT:
            registers[target] = table
        elif operation == Operation.LOOK_UP:
            registers[target] = constants[start + _within(registers[first], size)]
        elif operation == Operation.CODE:
            codes[place] = np.fmin(np.fmax(np.ceil(registers.take(first, 0)) + table, 0.0), TOP_CODE)
        elif operation == Operation.BIN:
            codes[place] = (table[:, None] < registers[first][:, :, None]).sum(axis=2)
        else:
            registers[target] = COMBINE[operation](registers[first], registers[second])
