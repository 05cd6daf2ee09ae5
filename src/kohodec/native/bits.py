"""Single instructions on the bits of an int64. Only compiled code may call these."""

from typing import Any

from numba import types
from numba.core import cgutils
from numba.extending import intrinsic


@intrinsic
def count_ones(_: Any, value: Any) -> Any:
    return types.int64(types.int64), lambda c, builder, s, args: builder.ctpop(args[0])


@intrinsic
def lowest_bit(_: Any, value: Any) -> Any:
    """Return the position of the lowest set bit, or 64 for zero."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], cgutils.false_bit)

    return types.int64(types.int64), emit


@intrinsic
def bit_length(_: Any, value: Any) -> Any:
    """Return what `int.bit_length` does, or 64 for a negative value."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.sub(args[0].type(64), builder.ctlz(args[0], cgutils.false_bit))

    return types.int64(types.int64), emit


@intrinsic
def as_int(_: Any, value: Any) -> Any:
    """Return a number or bool as an int64. Numba's `int` keeps unsigned types, which then wrap."""
    return types.int64(value), lambda c, b, s, args: c.cast(b, args[0], value, types.int64)
