"""These hold what kernels/dispatcher.py assumes about Numba's private parts."""

import numba
import numpy as np
import pytest

from gbdtbots.kernels.compiling import jit


@jit
def doubled(number, extra=0):
    return 2 * number + extra


@jit
def halved(number):
    return number // 2


@jit
def factorial(number):
    return number * factorial(number - 1) if number else 1


@jit
def is_even(number):
    return True if number == 0 else is_odd(number - 1)


@jit
def is_odd(number):
    return False if number == 0 else is_even(number - 1)


def test_a_kernel_that_others_call_is_translated_once_for_all_constants_and_gets_no_machine_code():
    inner = jit(lambda number: 3 * number)
    outer = jit(lambda number: inner(1) + inner(20) + inner(number))
    assert outer(300) == 963
    assert (len(inner._parts), inner.signatures) == (1, [])
    assert "ordinary" not in vars(outer)
    assert inner(2) == 6


def test_defaults_and_keywords_reach_an_inner_kernel():
    assert jit(lambda: doubled(1) + doubled(extra=100, number=10))() == 122


def test_kernels_may_recurse():
    assert jit(lambda number: factorial(number) + is_odd(number))(5) == 121


def test_a_kernel_may_need_a_constant():
    item = jit(lambda items, place: items[place])
    assert jit(lambda: item((1, "two"), 1))() == "two"


@pytest.mark.filterwarnings("ignore:First-class function type")
def test_kernels_may_be_held_as_values():
    assert jit(lambda function: function(8))(halved) == 4
    pointer = numba.types.FunctionType(numba.int64(numba.int64))
    assert numba.njit(numba.int64(pointer))(lambda function: function(8))(halved) == 4


def test_numbas_own_functions_may_call_a_kernel():
    assert numba.njit(lambda number: halved(number) + 1)(8) == 5


def test_an_inner_kernel_may_print_allocate_and_raise(capsys):
    @jit
    def inner(count):
        print("count", count)
        if count < 0:
            raise ValueError("too few")
        return np.ones(count)

    outer = jit(lambda count: inner(count).sum())
    assert outer(3) == 3
    with pytest.raises(ValueError, match="too few"):
        outer(-1)
    assert capsys.readouterr().out == "count 3\ncount -1\n"
    assert "ordinary" not in vars(outer)


def test_a_fault_gets_numbas_message():
    inner = jit(lambda number: number.missing)
    with pytest.raises(numba.TypingError, match="Unknown attribute 'missing'"):
        jit(lambda number: inner(number))(1)
