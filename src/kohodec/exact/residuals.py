"""Codes how far 16 samples are from their forecasts.

A residual is folded (0, the nearer side, the farther side, ...) and split into a symbol and raw
bits. The symbol's table is a blend of two: a fixed bell curve for the forecast's spread, and one
that is learned for the way the neighbours lie around the forecast. The second finds what no
curve can: flat areas, clipping, and colours that come in steps.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from kohodec.entropy import rans
from kohodec.exact.arithmetic import LOG_BITS, clip, log2
from kohodec.exact.memory import aligned_empty
from kohodec.exact.neurons import FRACTION_BITS, Forecast, Places
from kohodec.exact.wavefront import LANES, NORTH, NORTH_EAST, NORTH_WEST, WEST, at
from kohodec.native import simd
from kohodec.native.bits import as_int, bit_length, lowest_bit
from kohodec.native.jit import inline

_SYMBOLS = 32
_DIRECT = 16
_STARTS = np.array([*range(_DIRECT), 16, 20, 24, 28, 32, 48, *(64 << np.arange(11))], np.int32)

# A spread's level is its logarithm in quarter octaves. From level 26 on, each octave moves one
# more low bit out of the symbol.
_LEVELS = 80
_UNSHIFTED_LEVEL = 22
_PHASES = 4  # How far the forecast is from a whole number, in eighths.

# Below this level the neighbours choose the learned table, with the level in groups.
_PATTERN_LEVELS = 30
_LEVEL_GROUPS = 6
_NEAR_LIMIT = 4
_ALL_EQUAL = 2 * _NEAR_LIMIT
_PATTERNS = _ALL_EQUAL + 1 + 7 * 7 * 3 * 3
_CONTEXTS = _LEVELS + _PATTERNS * _LEVEL_GROUPS + 15 & -16  # Whole cache lines.

_ONE = 0xFFFF
_SHARED = rans.TOTAL - _SYMBOLS  # What the two tables divide, after one count for each symbol.
_FIRST_RATE = 6000
_FIRST_TRUST = 11000
_LEAST_TRUST, _MOST_TRUST = 1000, 32000

#: The learned tables of one kind of band. A table whose rate is 0 is not in use yet.
TABLES = np.dtype(
    [
        ("ends", np.uint16, (_CONTEXTS, _SYMBOLS)),
        ("rate", np.uint16, (_CONTEXTS,)),
        ("trust", np.uint16, (_CONTEXTS,)),
    ]
)
#: One step's vectors, where a loop over the lanes can reach them.
LANE_VALUES = np.dtype(
    [(name, np.int32, (LANES,)) for name in ("curve", "context", "symbol", "count", "raw")]
)


def _bell_curves() -> NDArray[np.uint16]:
    """Tabulate Student's t with four degrees of freedom, by level and phase, in integers."""
    level, phase, start = np.ix_(np.arange(_LEVELS), np.arange(_PHASES), _STARTS[1:])
    width = (9 + 2 * (level & 3) << (level >> 2)) * 7 // 4  # Twice the scale, in 128ths.
    folded = np.minimum(start << np.maximum(level - _UNSHIFTED_LEVEL >> 2, 0), 1 << 16)
    offset = 16 * phase + 8

    def mass_up_to(reach: NDArray[np.int64]) -> NDArray[np.int64]:
        square = (reach * reach << 18) // (reach * reach + width * width)
        sine = np.sqrt(square << 18).astype(np.int64)  # Exact for numbers this small.
        return sine * ((3 << 36) - sine * sine) >> 24

    mass = mass_up_to(128 * (folded >> 1) + 64 - offset)
    mass += mass_up_to(128 * (folded + 1 >> 1) - 64 + offset)
    return (mass * _ONE // mass[..., -1:]).astype(np.uint16).reshape(-1, _SYMBOLS)


_CURVES = _bell_curves()


def new_tables(kinds: int) -> NDArray[Any]:
    tables = aligned_empty((kinds,), TABLES)
    tables["rate"] = 0
    return tables


@inline
def code_samples(
    coder: rans.Coder,
    tables: Any,
    lanes: Any,
    front: NDArray[np.int32],
    places: Places,
    forecast: Forecast,
    coded: int,
    peak: int,
) -> tuple[rans.Coder, simd.Vector]:
    """Write or read the samples of the lanes whose bits are set in `coded`."""
    centre = forecast.value + (1 << FRACTION_BITS - 1) >> FRACTION_BITS
    lean = forecast.value - (centre << FRACTION_BITS)
    side = lean >> 31 | 1
    level = simd.minimum(log2(forecast.spread) >> LOG_BITS - 2, _LEVELS - 1)
    shift = simd.maximum(level - _UNSHIFTED_LEVEL >> 2, 0)
    simd.store(lanes.curve, 0, level * _PHASES + simd.minimum(simd.absolute(lean) >> 1, 3))
    simd.store(lanes.context, 0, _context(front, places, centre, side, level, peak))

    folded = _fold((at(front, places.own) - centre) * side)
    simd.store(lanes.symbol, 0, _symbol_of(folded >> shift))
    left = coded
    while left:
        coder = _code_symbol(coder, tables, lanes, np.uint64(lowest_bit(left)))
        left &= left - 1

    start, count = _range_of(simd.load(lanes.symbol, 0, LANES))
    start, count = start << shift, count + shift
    left = coded & simd.mask_bits(count > 0)
    if left:
        simd.store(lanes.count, 0, simd.minimum(count, rans.PRECISION))
        simd.store(lanes.raw, 0, simd.select(count > 0, folded - start, 0))
        while left:
            lane = np.uint64(lowest_bit(left))
            coder, lanes.raw[lane] = rans.code_bits(
                coder, as_int(lanes.count[lane]), as_int(lanes.raw[lane])
            )
            left &= left - 1
        start += simd.load(lanes.raw, 0, LANES)
    return coder, simd.minimum(centre + _unfold(start) * side & 0xFFFF, peak)


@inline
def _fold(residual: simd.Vector) -> simd.Vector:
    """Number the residuals 0, 1, -1, 2, ..., modulo 65536."""
    negated = (0 - residual) << 16 >> 16
    return negated << 1 ^ negated >> 31


@inline
def _unfold(folded: simd.Vector) -> simd.Vector:
    return 0 - (folded >> 1 ^ 0 - (folded & 1))


@inline
def _symbol_of(number: simd.Vector) -> simd.Vector:
    symbol = simd.select(number < 64, 18 + (number >> 4), 16 + (log2(number | 1) >> LOG_BITS))
    symbol = simd.select(number < 32, 12 + (number >> 2), symbol)
    return simd.select(number < _DIRECT, number, symbol)


@inline
def _range_of(symbol: simd.Vector) -> tuple[simd.Vector, simd.Vector]:
    """Return a symbol's entry of `_STARTS`, and the number of raw bits that follow it."""
    count = simd.select(symbol < 22, simd.maximum(symbol - 12 >> 2 << 1, 0), symbol - 16)
    multiple = simd.select(symbol < 20, symbol - 12, simd.select(symbol < 22, symbol - 18, 1))
    return simd.select(symbol < _DIRECT, symbol, multiple << count), count


@inline
def _context(
    front: NDArray[np.int32],
    places: Places,
    centre: simd.Vector,
    side: simd.Vector,
    level: simd.Vector,
    peak: int,
) -> simd.Vector:
    """Choose the learned tables, by the residuals that would repeat a neighbour's colour."""
    own, before = places.own, places.before
    base = centre - at(front, before)
    pattern = simd.splat_like(0, centre)
    all_equal = centre == centre
    for way, limit in ((WEST, 3), (NORTH, 3), (NORTH_EAST, 1), (NORTH_WEST, 1)):
        neighbour = at(front, own + way)
        residual = (neighbour - at(front, before + way) - base) * side
        pattern = pattern * (2 * limit + 1) + clip(residual, -limit, limit) + limit
        all_equal &= neighbour == centre
    room = simd.minimum(centre, peak - centre)
    faces_limit = (side < 0) ^ (centre > room)
    near_limit = simd.select(faces_limit, 2 * room + 1, 2 * room)
    pattern = simd.select(room < _NEAR_LIMIT, near_limit, pattern + _ALL_EQUAL + 1)
    pattern = simd.select(all_equal, _ALL_EQUAL, pattern)
    context = _LEVELS + pattern * _LEVEL_GROUPS + (3 * level >> 4)
    return simd.select(level < _PATTERN_LEVELS, context, level)


@inline
def _code_symbol(coder: rans.Coder, tables: Any, lanes: Any, lane: np.uint64) -> rans.Coder:
    context = np.uint64(lanes.context[lane])
    curve = simd.load(_CURVES, lanes.curve[lane], _SYMBOLS)
    if tables.rate[context] == 0:
        simd.store(tables.ends, context, curve)
        tables.rate[context], tables.trust[context] = _FIRST_RATE, _FIRST_TRUST
    trust = simd.splat_like(tables.trust[context], curve)
    numbers = simd.lane_numbers(curve)
    table = simd.multiply_high(simd.load_row(tables.ends, context), trust) + numbers + 1
    table += simd.multiply_high(curve, _SHARED - trust)
    table = simd.select(numbers == _SYMBOLS - 1, rans.TOTAL, table)
    coder, symbol = rans.code_symbol(coder, table, as_int(lanes.symbol[lane]))
    lanes.symbol[lane] = symbol
    _adapt(tables, context, _CURVES[np.uint64(lanes.curve[lane])], symbol)
    return coder


@inline
def _adapt(tables: Any, context: np.uint64, curve: NDArray[np.uint16], symbol: int) -> None:
    # Trust moves towards the table that gave the symbol the better chance.
    trust, by_curve = as_int(tables.trust[context]), _chance(curve, symbol)
    advantage = _chance(tables.ends[context], symbol) - by_curve
    trust += advantage << 10 >> bit_length(by_curve + (advantage * trust >> 15) + 32)
    tables.trust[context] = min(max(trust, _LEAST_TRUST), _MOST_TRUST)
    # The rate falls as 1 / n does, until its square is too small to count.
    rate = as_int(tables.rate[context])
    learned = simd.load_row(tables.ends, context)
    step = simd.splat_like(rate, learned)
    kept = learned - simd.multiply_high(learned, step)
    gained = simd.select(simd.lane_numbers(learned) >= symbol, step, 0)
    simd.store(tables.ends, context, simd.add_saturated(kept, gained))
    tables.rate[context] = rate - (rate * rate >> 16)


@inline
def _chance(ends: NDArray[np.uint16], symbol: int) -> int:
    start = as_int(ends[np.uint64(symbol - 1 & _SYMBOLS - 1)])
    return as_int(ends[np.uint64(symbol)]) - start * (symbol > 0)
