"""A range asymmetric numeral system (rANS) coder, with one set of calls for both directions.

`code_symbol` and `code_bits` write the value that they are given or read one, according to the
coder's type, and return the advanced coder with the value. So a codec describes its syntax once.

A probability table is a uint16 vector of cumulative frequencies: lane `s` is where symbol `s`
ends, and the last lane is `TOTAL`. The number of lanes is a power of two.

A stream is the final state, little-endian in at most 8 bytes, and then 32-bit words.
"""

from typing import Any, NamedTuple, TypeVar

import numpy as np
from numba.extending import overload
from numpy.typing import NDArray

from kohodec.native import simd
from kohodec.native.bits import as_int, bit_length
from kohodec.native.jit import INLINE_OPTIONS, inline, routine

PRECISION = 15
TOTAL = 1 << PRECISION
_WORD_BYTES = 4
_LEAST_STATE = 1 << 31
_LEAST_HEAD_BYTES = 5  # With words behind it; so the stream's length gives the state's.


class Writer(NamedTuple):
    """Collects each symbol's range, because rANS must encode them last to first."""

    tokens: NDArray[np.uint32]  # Start << 16 | frequency. The caller leaves room for all.
    filled: int


class Reader(NamedTuple):
    """Reads a stream. Any bytes are safe: it never looks past their end."""

    data: NDArray[np.uint8]
    position: int
    state: int


Coder = TypeVar("Coder", Writer, Reader)


@inline
def start_writing(tokens: NDArray[np.uint32]) -> Writer:
    return Writer(tokens, as_int(0))


@routine
def finish_writing(writer: Writer, out: NDArray[np.uint8]) -> int:
    """Encode into the end of `out` and return where the stream starts.

    `out` needs two bytes for each token, and 16 more.
    """
    position = out.size
    state = 0
    for i in range(writer.filled - 1, -1, -1):
        token = as_int(writer.tokens[i])
        frequency = token & 0xFFFF
        if state >> 48 >= frequency:
            position -= _WORD_BYTES
            simd.store(out, position, simd.reinterpret(simd.splat(state, np.uint32, 1), np.uint8))
            state >>= 32
        quotient = divide(state, frequency)
        state += quotient * (TOTAL - frequency) + (token >> 16)
    head = (bit_length(state) + 7) >> 3
    if position < out.size:
        head = max(head, _LEAST_HEAD_BYTES)
    for i in range(head):
        out[position - head + i] = state >> 8 * i & 0xFF
    return position - head


@inline
def divide(dividend: int, divisor: int) -> int:
    """Divide as unsigned numbers, which spares the corrections of Python's `//`."""
    return as_int(np.uint64(dividend) // np.uint64(divisor))


@inline
def start_reading(data: NDArray[np.uint8]) -> Reader:
    head = data.size
    if head > _LEAST_HEAD_BYTES:
        head = _LEAST_HEAD_BYTES + (head - _LEAST_HEAD_BYTES) % _WORD_BYTES
    state = 0
    for i in range(head):
        state |= as_int(data[i]) << 8 * i
    return Reader(data, head, state & (1 << 63) - 1)


@inline
def read_to_end(reader: Reader) -> bool:
    """Say whether the symbols read so far are exactly those of the stream."""
    return reader.position == reader.data.size and reader.state == 0


def is_writing(coder: Coder) -> bool:
    """Tell the direction. It is known when compiling, so a branch on it costs nothing."""
    raise NotImplementedError("only compiled code may call this")


@overload(is_writing, jit_options=INLINE_OPTIONS, strict=False)
def _is_writing(coder: Any) -> Any:
    writing = coder.instance_class is Writer
    return lambda coder: writing


def code_symbol(coder: Coder, table: simd.Vector, value: int) -> tuple[Coder, int]:
    """Write or read one symbol of a probability table. A reader ignores `value`."""
    raise NotImplementedError("only compiled code may call this")


def code_bits(coder: Coder, count: int, value: int) -> tuple[Coder, int]:
    """Write or read the low `count` bits of a number, from 0 to `PRECISION` of them."""
    raise NotImplementedError("only compiled code may call this")


@inline
def _range_of(table: simd.Vector, symbol: int) -> tuple[int, int]:
    """Return a symbol's start and frequency. For symbol 0 the last lane serves as 0."""
    last_lane = simd.lane_count(table) - 1
    start = simd.lane(table, symbol - 1 & last_lane) & TOTAL - 1
    return start, simd.lane(table, symbol) - start


@inline
def put_range(writer: Writer, start: int, frequency: int) -> Writer:
    writer.tokens[writer.filled] = start << 16 | frequency
    return Writer(writer.tokens, writer.filled + 1)


@inline
def _advance(reader: Reader, state: int) -> Reader:
    position = reader.position
    if state < _LEAST_STATE and position < reader.data.size:
        word = simd.reinterpret(simd.load(reader.data, position, _WORD_BYTES), np.uint32)
        state = state << 32 | simd.lane(word, 0)
        position += _WORD_BYTES
    return Reader(reader.data, position, state)


@inline
def slot_of(reader: Reader) -> int:
    """Return the number, below `TOTAL`, that lies in the next symbol's range."""
    return reader.state & TOTAL - 1


@inline
def take_range(reader: Reader, start: int, frequency: int) -> Reader:
    """Move past the symbol whose range holds the slot."""
    return _advance(reader, (reader.state >> PRECISION) * frequency + slot_of(reader) - start)


@overload(code_symbol, jit_options=INLINE_OPTIONS, strict=False)
def _code_symbol(coder: Any, table: Any, value: Any) -> Any:
    def write(coder: Writer, table: simd.Vector, value: int) -> tuple[Writer, int]:
        start, frequency = _range_of(table, value)
        return put_range(coder, start, frequency), as_int(value)

    def read(coder: Reader, table: simd.Vector, value: int) -> tuple[Reader, int]:
        slot = slot_of(coder)
        if simd.lane_count(table) == 2:
            symbol = as_int(simd.lane(table, 0) <= slot)
        else:
            # Ends less 1 fit signed lanes, which compare faster.
            symbol = simd.count_true(simd.reinterpret(table - 1, np.int16) < slot)
        start, frequency = _range_of(table, symbol)
        return take_range(coder, start, frequency), symbol

    return write if coder.instance_class is Writer else read


@overload(code_bits, jit_options=INLINE_OPTIONS, strict=False)
def _code_bits(coder: Any, count: Any, value: Any) -> Any:
    def write(coder: Writer, count: int, value: int) -> tuple[Writer, int]:
        spare = PRECISION - count
        bits = value & (1 << count) - 1
        return put_range(coder, bits << spare, 1 << spare), bits

    def read(coder: Reader, count: int, value: int) -> tuple[Reader, int]:
        spare = PRECISION - count
        slot = slot_of(coder)
        state = coder.state >> PRECISION << spare | slot & (1 << spare) - 1
        return _advance(coder, state), slot >> spare

    return write if coder.instance_class is Writer else read
