"""Cheap guesses that spare the search most of its work: who may win, and whether to split.

Both read how much the block differs from itself, and from its border, at two dozen offsets.
"""

import numpy as np

from kohodec.mixture.encoder.aids import FEATURE_BITS, GUESS_BITS
from kohodec.mixture.encoder.memory import FEATURES, NEVER
from kohodec.mixture.encoder.trellis import rough_log2
from kohodec.mixture.geometry import CELL, LARGE_INPUTS, UNITS, unit_shift
from kohodec.mixture.lanes import saturate, weigh
from kohodec.native import simd
from kohodec.native.bits import as_int, count_ones
from kohodec.native.jit import inline, routine
from kohodec.native.records import Record

# The target and its border are laid out as a picture, in rows of _STRIDE. The 32 values before a
# unit are then its neighbours at fixed offsets, and one vector compares it with them all.
_STRIDE = UNITS + 2
_ORIGIN = FEATURES
_ACROSS = (np.arange(-FEATURES, 0) + 4) % _STRIDE - 4  # How far each neighbour is to the right.

# The first lanes would look three rows back, beyond the border, and hold other facts.
DETAIL, ACTIVITY, SITUATION, STEP, COST, COUNT, FLAG, SPARE = range(8)


def _patch_order(side: int) -> np.ndarray:
    """For each place in the patch, its lane in the target followed by the border."""
    order = np.zeros(128, np.int64)
    for y in range(-2, side):
        for x in range(-2, side):
            above = LARGE_INPUTS + 4 * max(x + 1, 0) + y + 2
            left = LARGE_INPUTS + 4 * y + x + 4
            order[_ORIGIN + y * _STRIDE + x] = above if y < 0 else left if x < 0 else y * side + x
    return order


_small_patch = simd.shuffler(_patch_order(CELL))
_large_patch = simd.shuffler(_patch_order(UNITS))
# By size and column, the offsets that stay within the block and its border.
_REACHED = np.arange(UNITS)[:, None] + _ACROSS
_VALID = -np.array([(_REACHED >= -2) & (side > _REACHED) for side in (CELL, UNITS)], np.int16)


@inline
def _differences(patch: np.ndarray, large: int, side: int) -> simd.Vector:
    sums = simd.splat(0, np.uint16, FEATURES)
    for x in range(side):
        column = simd.splat(0, np.uint16, FEATURES)
        for y in range(side):
            at = _ORIGIN + y * _STRIDE + x
            gaps = simd.absolute(simd.load(patch, at - FEATURES, FEATURES) - patch[np.uint32(at)])
            column += simd.reinterpret(gaps, np.uint16)
        valid = simd.reinterpret(simd.load(_VALID, (large, x), FEATURES), np.uint16)
        sums = simd.add_saturated(sums, column & valid)
    return sums


@inline
def _compress(values: simd.Vector) -> simd.Vector:
    scaled = rough_log2(values + 1) * (1 << FEATURE_BITS - 1)
    return simd.convert(simd.convert(scaled, np.int32), np.int16)


@inline
def take_features(search: Record, node: Record) -> None:
    """Describe a node that has its target."""
    block = node.block
    # Dropping two bits lets a column's differences sum in 16.
    target, border = simd.load_row(node.target, 0) >> 2, simd.load_row(block.border, 0) >> 2
    if block.level == 0:
        simd.store(search.patch, 0, _small_patch(target, border))
        sums = _differences(search.patch, as_int(0), as_int(CELL))
    else:
        simd.store(search.patch, 0, _large_patch(target, border))
        sums = _differences(search.patch, as_int(1), as_int(UNITS))
    scale = np.float32(1 << unit_shift(block.level)) / np.float32(block.step)
    values = simd.convert(sums, np.float32) * scale
    values = simd.select(simd.lane_numbers(values) <= SPARE, 0, values)
    values = simd.with_lane(values, DETAIL, node.detail)
    values = simd.with_lane(values, ACTIVITY, (1 << block.activity) - 1)
    values = simd.with_lane(values, SITUATION, (1 << block.split_situation % 3 * 2) - 1)
    values = simd.with_lane(values, STEP, block.step >> 6)
    simd.store(node.features, 0, _compress(values))


@inline
def _layer(matrix: np.ndarray, bias: np.ndarray, inputs: np.ndarray) -> simd.Vector:
    return weigh(matrix, inputs, len(matrix)) + simd.load_row(bias, 0)


@routine
def _ask(search: Record, guesser: Record, features: np.ndarray) -> simd.Vector:
    hidden = _layer(guesser.hidden, guesser.hidden_bias, features) >> GUESS_BITS
    simd.store(search.hidden, 0, saturate(simd.maximum(hidden, 0)))
    outputs = _layer(guesser.output, guesser.output_bias, search.hidden)
    return simd.convert(outputs, np.float32) * 2.0 ** -(GUESS_BITS + FEATURE_BITS)


@inline
def guess_shortlist(search: Record, aids: Record, node: Record, competitors: int) -> int:
    """Return, as bits, the neurons likely enough to win. `node.winner_bits` is the prior."""
    guesser = aids.hints.winner_guessers[np.uint32(node.block.layer)]
    logits = _ask(search, guesser, node.features) - simd.load_row(node.winner_bits, 0)
    logits = simd.select(simd.lane_numbers(logits) < competitors, logits, -NEVER)
    best, margin = simd.greatest(logits), search.guess_margin
    shortlist = simd.mask_bits(logits >= best - margin)
    while count_ones(shortlist) > search.shortlist and margin > 0.01:
        margin *= np.float32(0.75)
        shortlist = simd.mask_bits(logits >= best - margin)
    return shortlist


@inline
def guess_split_gain(search: Record, aids: Record, node: Record, flag_bits: float) -> float:
    """Return log2 of the bits that searching the children of a costed node is expected to save."""
    outcome = simd.with_lane(simd.splat(0, np.float32, 4), 0, node.cost)
    outcome = simd.with_lane(simd.with_lane(outcome, 1, node.block.count), 2, flag_bits)
    simd.store(node.features, COST, _compress(outcome))
    guesser = aids.hints.split_guessers[np.uint32(node.block.layer)]
    return simd.lane(_ask(search, guesser, node.features), 0)
