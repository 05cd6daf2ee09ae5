"""Symbols whose chances are given as odds, where scaling them into a table would take too long."""

from typing import Any

from numba.extending import overload

from kohodec.entropy.rans import (
    PRECISION,
    Coder,
    Reader,
    Writer,
    divide,
    put_range,
    slot_of,
    take_range,
)
from kohodec.native import simd
from kohodec.native.bits import as_int, count_ones
from kohodec.native.jit import INLINE_OPTIONS, inline


def code_by_odds(coder: Coder, odds: simd.Vector, value: int) -> tuple[Coder, int]:
    """Write or read a symbol by int32 odds. Each is 0, or at least a `TOTAL`th of their sum."""
    raise NotImplementedError("only compiled code may call this")


@inline
def _range_of(odds: simd.Vector, ends: simd.Vector, whole: int, symbol: int) -> tuple[int, int]:
    """Return a symbol's start and frequency, given the odds' running sums and their sum."""
    end = as_int(simd.lane(ends, symbol))
    start = divide((end - simd.lane(odds, symbol) << PRECISION) + whole - 1, whole)
    return start, divide((end << PRECISION) + whole - 1, whole) - start


@overload(code_by_odds, jit_options=INLINE_OPTIONS, strict=False)
def _code_by_odds(coder: Any, odds: Any, value: Any) -> Any:
    def write(coder: Writer, odds: simd.Vector, value: int) -> tuple[Writer, int]:
        ends, whole = simd.running_total(odds), as_int(simd.total(odds))
        start, frequency = _range_of(odds, ends, whole, value)
        return put_range(coder, start, frequency), as_int(value)

    def read(coder: Reader, odds: simd.Vector, value: int) -> tuple[Reader, int]:
        ends, whole = simd.running_total(odds), as_int(simd.total(odds))
        symbol = count_ones(simd.mask_bits(ends <= slot_of(coder) * whole >> PRECISION))
        start, frequency = _range_of(odds, ends, whole, symbol)
        return take_range(coder, start, frequency), symbol

    return write if coder.instance_class is Writer else read
