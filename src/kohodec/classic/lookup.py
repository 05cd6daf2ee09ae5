"""Decoding a table method: each block is its winner's row, perhaps with grain and a gain."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kohodec.native import simd
from kohodec.native.bits import as_int
from kohodec.native.jit import inline, kernel

GAIN_BITS = 6  # With gains, table values are fractions of the gain, with this many binary places.
MOST_VALUE = 8191  # Of a weight or a spread. It keeps the decoder's products within 31 bits.
#: Pixels that the decoder moves at once. Tables have this much room behind their last row.
RUN = 8

_RHO_BITS = 8
_NONE = np.empty(0, np.uint16)
_side_by_side = simd.shuffler(lambda lanes: (i // 3 + i % 3 * RUN for i in range(3 * RUN)))


class Lookup(NamedTuple):
    """A coded picture in the decoder's integers. Arrays are flat; winners name existing rows."""

    block: int
    table: NDArray[np.uint16]  # neurons * block * block + RUN
    winners: NDArray[np.uint16]  # One for each block, by plane, row and column.
    gains: NDArray[np.uint16] = _NONE  # Like winners, at most 255; or empty.
    spreads: NDArray[np.uint16] = _NONE  # Like table; or empty.
    seed: int = 0


def with_room(rows: NDArray[np.generic]) -> NDArray[np.uint16]:
    """Flatten a table, and add the room that `Lookup` needs."""
    return np.concatenate([rows.ravel(), np.zeros(RUN)]).astype(np.uint16)


def rows_of(table: NDArray[np.uint16], block: int) -> NDArray[np.uint16]:
    """Undo `with_room`."""
    return table[:-RUN].reshape(-1, block * block)


@inline
def _rho(samples: simd.Vector, seed: int) -> simd.Vector:
    """Hash sample numbers to odd numbers from -255 to 255, with MurmurHash3's finaliser."""
    bits = samples * 0x9E3779B1 ^ seed
    bits = (bits ^ bits >> 16) * 0x85EBCA6B
    bits = (bits ^ bits >> 13) * 0xC2B2AE35
    return simd.convert(bits >> 32 - _RHO_BITS, np.int32) * 2 - 255


@inline
def _run(
    code: Lookup, block: int, offset: int, samples: simd.Vector, is_plain: bool
) -> simd.Vector:
    """Decode `RUN` values of a block from `offset` on, as uint16 that may pass 255."""
    index = np.uint64(block)  # Unsigned, to spare the test for a negative index.
    start = as_int(code.winners[index]) * code.block * code.block + offset
    weights = simd.load(code.table, start, RUN)
    if is_plain:
        return weights
    values = simd.convert(weights, np.int32) << _RHO_BITS
    if code.spreads.size:
        spreads = simd.convert(simd.load(code.spreads, start, RUN), np.int32)
        values += _rho(samples, code.seed) * spreads
    gain = as_int(code.gains[index]) if code.gains.size else 1 << GAIN_BITS
    places = _RHO_BITS + GAIN_BITS
    rounded = (values * gain + (1 << places - 1)) >> places
    return simd.convert(simd.maximum(rounded, 0), np.uint16)


@inline
def _put(out: NDArray[np.uint8], at: int, values: simd.Vector) -> None:
    simd.store(out, at, simd.convert(simd.minimum(values, 255), np.uint8))


@inline
def _paint_lines(
    code: Lookup, out: NDArray[np.uint8], shape: tuple[int, int, int], is_plain: bool
) -> None:
    """A run may pass the end of its block or line, so paint in an order that writes over that."""
    height, width, planes = shape
    side, per_plane = code.block, code.winners.size // planes
    columns = (width + side - 1) // side
    lanes = simd.lane_numbers(simd.splat(0, np.uint32, RUN)) * planes
    for y in range(height):
        first_block = y // side * columns
        for x in range((side - 1) // RUN * RUN, -1, -RUN):
            at, offset = (y * width + x) * planes, y % side * side + x
            for block in range(first_block, first_block + columns):
                first = _run(code, block, offset, lanes + at, is_plain)
                if planes == 1:
                    _put(out, at, first)
                else:
                    green = _run(code, block + per_plane, offset, lanes + at + 1, is_plain)
                    blue = _run(code, block + 2 * per_plane, offset, lanes + at + 2, is_plain)
                    _put(out, at, _side_by_side(simd.join(first, green), simd.join(blue, blue)))
                at += side * planes


@kernel
def _paint(code: Lookup, out: NDArray[np.uint8], shape: tuple[int, int, int]) -> None:
    # Decided here, so that the plain loop is compiled without the other's branches.
    if code.gains.size == 0 and code.spreads.size == 0:
        _paint_lines(code, out, shape, True)
    else:
        _paint_lines(code, out, shape, False)


def look_up(code: Lookup, shape: tuple[int, ...]) -> NDArray[np.uint8]:
    """Return the `(H, W, 1 or 3)` pixels. `code` must have a winner for each of their blocks."""
    height, width, planes = shape
    out = np.empty((height * width + code.block + RUN) * planes, np.uint8)
    _paint(code, out, (height, width, planes))
    return out[: height * width * planes].reshape(shape)
