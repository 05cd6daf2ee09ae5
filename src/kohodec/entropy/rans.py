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
from kohodec.native.bits import as_int, bit_length, count_ones
from kohodec.native.jit import INLINE_OPTIONS, inline, routine
from kohodec.native.records import Record, record_type

PRECISION = 15
TOTAL = 1 << PRECISION
_WORD_BYTES = 4
_LEAST_STATE = 1 << 31
_LEAST_HEAD_BYTES = 5  # With words behind it; so the stream's length gives the state's.

# Comparing a whole table takes twice as long as looking up the symbol that a slot's top bits make
# likeliest, and checking that one. The last symbol is never the guess.
GUESS_BITS = 6
SHORTCUT_SYMBOLS = 32
SHORTCUT = record_type(
    guesses=(np.uint8, (1 << GUESS_BITS,)), starts=(np.uint16, (SHORTCUT_SYMBOLS,))
)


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
        quotient = _divide(state, frequency)
        state += quotient * (TOTAL - frequency) + (token >> 16)
    head = (bit_length(state) + 7) >> 3
    if position < out.size:
        head = max(head, _LEAST_HEAD_BYTES)
    for i in range(head):
        out[position - head + i] = state >> 8 * i & 0xFF
    return position - head


@inline
def _divide(dividend: int, divisor: int) -> int:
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


def code_likely_symbol(
    coder: Coder, shortcut: Record, table: NDArray[np.uint16], value: int
) -> tuple[Coder, int]:
    """Like `code_symbol` for a table in memory, and faster to read thanks to its `SHORTCUT`."""
    raise NotImplementedError("only compiled code may call this")


def code_by_odds(coder: Coder, odds: simd.Vector, value: int) -> tuple[Coder, int]:
    """Write or read a symbol whose chance is its share of int32 odds, with no table to build.

    Odds other than 0 must be at least a `TOTAL`th of their sum.
    """
    raise NotImplementedError("only compiled code may call this")


def code_bits(coder: Coder, count: int, value: int) -> tuple[Coder, int]:
    """Write or read the low `count` bits of a number, from 0 to `PRECISION` of them."""
    raise NotImplementedError("only compiled code may call this")


@inline
def prefetch_shortcut(shortcut: Record) -> None:
    simd.prefetch(shortcut.guesses, 0)
    simd.prefetch(shortcut.starts, 0)


@inline
def _range_of(table: simd.Vector, symbol: int) -> tuple[int, int]:
    """Return a symbol's start and frequency. For symbol 0 the last lane serves as 0."""
    last_lane = simd.lane_count(table) - 1
    start = simd.lane(table, symbol - 1 & last_lane) & TOTAL - 1
    return start, simd.lane(table, symbol) - start


@inline
def _append(writer: Writer, start: int, frequency: int) -> Writer:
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


@overload(code_symbol, jit_options=INLINE_OPTIONS, strict=False)
def _code_symbol(coder: Any, table: Any, value: Any) -> Any:
    def write(coder: Writer, table: simd.Vector, value: int) -> tuple[Writer, int]:
        start, frequency = _range_of(table, value)
        return _append(coder, start, frequency), as_int(value)

    def read(coder: Reader, table: simd.Vector, value: int) -> tuple[Reader, int]:
        slot = coder.state & TOTAL - 1
        if simd.lane_count(table) == 2:
            symbol = as_int(simd.lane(table, 0) <= slot)
        else:
            # Ends less 1 fit signed lanes, which compare faster.
            symbol = simd.count_true(simd.reinterpret(table - 1, np.int16) < slot)
        start, frequency = _range_of(table, symbol)
        return _advance(coder, (coder.state >> PRECISION) * frequency + slot - start), symbol

    return write if coder.instance_class is Writer else read


@overload(code_likely_symbol, jit_options=INLINE_OPTIONS, strict=False)
def _code_likely_symbol(coder: Any, shortcut: Any, table: Any, value: Any) -> Any:
    def write(coder: Writer, shortcut: Record, table: Any, value: int) -> tuple[Writer, int]:
        return code_symbol(coder, simd.load(table, 0, SHORTCUT_SYMBOLS), value)

    def read(coder: Reader, shortcut: Record, table: Any, value: int) -> tuple[Reader, int]:
        slot = coder.state & TOTAL - 1
        symbol = shortcut.guesses[np.uint64(slot >> PRECISION - GUESS_BITS)]
        start = as_int(shortcut.starts[symbol])
        frequency = as_int(shortcut.starts[np.uint64(symbol + 1)]) - start
        if np.uint64(slot - start) >= np.uint64(frequency):
            return code_symbol(coder, simd.load(table, 0, SHORTCUT_SYMBOLS), value)
        return _advance(coder, (coder.state >> PRECISION) * frequency + slot - start), as_int(
            symbol
        )

    return write if coder.instance_class is Writer else read


@inline
def _share_of(odds: simd.Vector, ends: simd.Vector, whole: int, symbol: int) -> tuple[int, int]:
    """Return a symbol's start and frequency, given the running sums of odds, and the last."""
    end = as_int(simd.lane(ends, symbol))
    start = _divide((end - simd.lane(odds, symbol) << PRECISION) + whole - 1, whole)
    return start, _divide((end << PRECISION) + whole - 1, whole) - start


@overload(code_by_odds, jit_options=INLINE_OPTIONS, strict=False)
def _code_by_odds(coder: Any, odds: Any, value: Any) -> Any:
    def write(coder: Writer, odds: simd.Vector, value: int) -> tuple[Writer, int]:
        start, frequency = _share_of(
            odds, simd.running_total(odds), as_int(simd.total(odds)), value
        )
        return _append(coder, start, frequency), as_int(value)

    def read(coder: Reader, odds: simd.Vector, value: int) -> tuple[Reader, int]:
        slot, ends, whole = (
            coder.state & TOTAL - 1,
            simd.running_total(odds),
            as_int(simd.total(odds)),
        )
        symbol = count_ones(simd.mask_bits(ends <= slot * whole >> PRECISION))
        start, frequency = _share_of(odds, ends, whole, symbol)
        return _advance(coder, (coder.state >> PRECISION) * frequency + slot - start), symbol

    return write if coder.instance_class is Writer else read


@overload(code_bits, jit_options=INLINE_OPTIONS, strict=False)
def _code_bits(coder: Any, count: Any, value: Any) -> Any:
    def write(coder: Writer, count: int, value: int) -> tuple[Writer, int]:
        spare = PRECISION - count
        bits = value & (1 << count) - 1
        return _append(coder, bits << spare, 1 << spare), bits

    def read(coder: Reader, count: int, value: int) -> tuple[Reader, int]:
        spare = PRECISION - count
        slot = coder.state & TOTAL - 1
        state = coder.state >> PRECISION << spare | slot & (1 << spare) - 1
        return _advance(coder, state), slot >> spare

    return write if coder.instance_class is Writer else read
