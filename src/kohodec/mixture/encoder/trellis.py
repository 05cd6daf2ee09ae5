"""The Viterbi search for the cheapest multiples of one block along one neuron's axes.

All eight states advance in one vector. The spreads that price each multiple truly depend on the
path; here they follow from the unquantised positions, so that no path needs its own.
"""

import numpy as np

from kohodec.mixture.context import MAX_COUPLED, first_spreads, spread_class, widen_spreads
from kohodec.mixture.encoder.aids import OPTION_MAGNITUDES, TRELLIS_SIZES
from kohodec.mixture.encoder.memory import NEVER
from kohodec.mixture.geometry import LARGE_INPUTS
from kohodec.mixture.quantisers import NEXT_STATE, STATES, pack_nibbles
from kohodec.mixture.syntax import COUNT_BITS
from kohodec.native import simd
from kohodec.native.bits import as_int, bit_length, lowest_bit
from kohodec.native.jit import inline
from kohodec.native.records import Record

_LEAST_LAST = 1.3  # A position nearer to 0 than this many steps never ends up as the last.
_LEAST_GUESSED = 0.95  # Smaller positions are expected to become 0.
_MAX_SIZE = 32000  # Multiples are int16.
_WAS_ODD, _WAS_LAST = range(2)  # An axis's choices: a bit for each state.
_EMPTY = -1  # In place of a final state: no multiples at all are cheapest.

_COUNT_CLASS = np.repeat(np.arange(len(COUNT_BITS), dtype=np.uint8), 1 << COUNT_BITS)
_PREVIOUS = np.argsort(NEXT_STATE, axis=0)  # By state and parity.
_PREVIOUS_STATE = pack_nibbles(_PREVIOUS)
_before_even = simd.shuffler(_PREVIOUS[:, 0])
_before_odd = simd.shuffler(_PREVIOUS[:, 1])
_even_options = simd.shuffler(_PREVIOUS[:, 0] % 2)
_odd_options = simd.shuffler(2 + _PREVIOUS[:, 1] % 2)
_last_options = simd.shuffler(
    {NEXT_STATE[0, 0]: 4, NEXT_STATE[0, 1]: 6}.get(state, 5) for state in range(STATES)
)


@inline
def rough_log2(values: simd.Vector) -> simd.Vector:
    """Read float32 bits as a logarithm: exact at powers of two, and linear between."""
    bits = simd.convert(simd.reinterpret(values, np.int32), np.float32)
    return simd.multiply_add(bits, 2.0**-23, -127.0)


@inline
def _fold(sizes: simd.Vector) -> simd.Vector:
    """Return the multiple of 4, the options' period, that brings each size within the tables."""
    beyond = simd.maximum(simd.minimum(sizes, _MAX_SIZE) - (TRELLIS_SIZES - 4), 0)
    return simd.convert(simd.convert(beyond, np.int32) & -4, np.float32)


@inline
def _expect_spreads(
    search: Record, neuron: Record, sizes: simd.Vector, activity: int, axes: int
) -> None:
    rounded = simd.convert(simd.minimum(sizes + 0.5, MAX_COUPLED), np.int32)
    simd.store(search.guesses, 0, simd.convert(rounded, np.uint16))
    spreads = first_spreads(neuron, activity)
    pending = simd.mask_bits((sizes > _LEAST_GUESSED) & (simd.lane_numbers(rounded) < axes))
    while pending:
        axis = lowest_bit(pending)
        spreads = widen_spreads(spreads, neuron, axis, as_int(search.guesses[np.uint32(axis)]))
        pending &= pending - 1
    simd.store(search.spreads, 0, spreads)


@inline
def _advance(
    costs: simd.Vector, options: simd.Vector, entry: float, choices: np.ndarray
) -> simd.Vector:
    """Reach each state by an even index, by an odd one, or by starting here at the cost `entry`."""
    even = _before_even(costs, costs) + _even_options(options, options)
    odd = _before_odd(costs, costs) + _odd_options(options, options)
    onward, last = simd.minimum(even, odd), _last_options(options, options) + entry
    choices[_WAS_ODD] = simd.mask_bits(odd < even)
    choices[_WAS_LAST] = simd.mask_bits(last < onward)
    return simd.minimum(onward, last)


@inline
def find_path(
    search: Record, aids: Record, neuron: Record, neuron_aids: Record, block: Record, trial: Record
) -> float:
    """Return the least cost of a trial's positions, and note the choices that lead to it."""
    weight, count_bits = search.error_weight, neuron_aids.count_bits[np.uint32(block.activity)]
    like = simd.load_row(neuron_aids.prices, 0)
    sizes = simd.absolute(simd.load_like(trial.positions, 0, like))
    axes = bit_length(simd.mask_bits(sizes > _LEAST_LAST))
    errors = sizes * sizes * weight
    uncoded = simd.total(simd.select(simd.lane_numbers(sizes) < axes, 0, errors))
    trial.final_state = _EMPTY
    if axes == 0:
        return uncoded + count_bits[0]

    _expect_spreads(search, neuron, sizes, as_int(block.activity), axes)
    empty_cost, folding_cost = simd.total(errors) + count_bits[0], np.float32(0)
    trial.folded = simd.mask_bits(sizes >= TRELLIS_SIZES) != 0
    if trial.folded:
        excess, reached = simd.maximum(sizes - _MAX_SIZE, 0), simd.minimum(sizes, _MAX_SIZE)
        extra_bits = rough_log2(simd.maximum(reached / TRELLIS_SIZES, 1))
        folding_cost = simd.total(excess * excess * weight + extra_bits)
        sizes = reached - _fold(sizes)
    simd.store(trial.sizes, 0, sizes)

    costs, layer = simd.splat(NEVER, np.float32, STATES), block.layer
    for axis in range(axes - 1, -1, -1):
        at = np.uint32(axis)
        size, spread = trial.sizes[at], spread_class(as_int(search.spreads[at]))
        misses = simd.load(OPTION_MAGNITUDES, np.int32(size), STATES) - size
        bits = simd.load_row(aids.option_bits, (layer, spread, np.int32(size)))
        options = simd.multiply_add(misses * weight, misses, bits)
        entry = uncoded + count_bits[_COUNT_CLASS[at + 1]]
        costs = _advance(costs, options, entry, trial.choices[at])
        uncoded += trial.positions[at] * trial.positions[at] * weight

    best = simd.least(costs)
    if empty_cost <= best + folding_cost:
        return empty_cost
    trial.final_state = lowest_bit(simd.mask_bits(costs == best))
    return best + folding_cost


@inline
def follow_path(trial: Record, block: Record) -> None:
    """Give a block the multiples of the path that `find_path` found."""
    simd.store(block.multiples, 0, simd.splat(0, np.int16, LARGE_INPUTS))
    state, count, more = as_int(trial.final_state), 0, trial.final_state != _EMPTY
    while more:
        at = np.uint32(count)
        more = not trial.choices[at, _WAS_LAST] >> state & 1
        parity = trial.choices[at, _WAS_ODD] >> state & 1 if more else as_int(state != 0)
        state = _PREVIOUS_STATE >> 8 * state + 4 * parity & 7 if more else 0
        option = np.uint32(2 * parity + (state & 1))
        magnitude = OPTION_MAGNITUDES[np.uint32(trial.sizes[at]), option]
        if trial.folded:
            magnitude += simd.lane(_fold(simd.splat(abs(trial.positions[at]), np.float32, 1)), 0)
        block.multiples[at] = np.copysign(magnitude, trial.positions[at])
        count += 1
    block.count = count
