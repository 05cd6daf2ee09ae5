"""Six predictors compete for each sample, each with a spread: its recent error nearby.

Two are linear neurons that learn as they go, one slowly and one fast. Four repeat a neighbour,
with or without the change that the band before showed. The smaller a predictor's spread, the
larger its share in the prediction. Everything here works on the 16 lanes of a wavefront.

Guesses, misses and spreads are in sixteenths of a sample unit.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kohodec.exact.arithmetic import LOG_BITS, clip, divide, log2
from kohodec.exact.memory import aligned_empty
from kohodec.exact.wavefront import (
    LANES,
    NORTH,
    NORTH_EAST,
    NORTH_WEST,
    WEST,
    at,
    band_start,
    distance,
    lane_above,
    lane_before,
    lane_below,
)
from kohodec.native import simd
from kohodec.native.jit import inline

FRACTION_BITS = 4
INPUTS = 16
_PREDICTORS = 6
_LEARNERS = 2
_WEIGHT_BITS = 16
_SHARE_BITS = 8

# Neighbours as (down, right). An input is the difference of two in one band, which keeps the
# inputs far less alike than the samples are, so that the neurons learn quickly.
_HERE, _W, _N, _NW, _NE = (0, 0), (0, -1), (-1, 0), (-1, -1), (-1, 1)
_OWN_PAIRS = [
    *[(_N, _W), (_N, _NW), (_NE, _N), (_W, (0, -2)), (_N, (-2, 0)), (_NE, (-2, 1))],
    *[(_NW, (-1, -2)), (_NW, (-2, -1)), (_NE, (-2, 2)), ((0, -2), (0, -3)), ((-2, 0), (-3, 0))],
    *[((-2, -1), (-2, -2)), ((-2, 1), (-3, 1)), ((-1, -2), (-1, -3)), ((-2, -1), (-3, -1))],
    ((-2, 2), (-2, 3)),
]
_EARLIER_PAIRS = [
    *[(_HERE, _W), (_N, _W), (_N, _NW), (_NE, _N), ((0, 1), _HERE), (_W, (0, -2)), (_N, (-2, 0))]
]
# For the first, the second and any later band: how many inputs come from the band itself, from
# the one before and from the one before that.
_INPUT_COUNTS = [(16, 0, 0), (9, 7, 0), (6, 5, 5)]
KINDS = len(_INPUT_COUNTS)
_WIRING = np.array(
    [
        [
            (age, distance(*plus), distance(*minus))
            for age, count in enumerate(counts)
            for plus, minus in (_EARLIER_PAIRS if age else _OWN_PAIRS)[:count]
        ]
        for counts in _INPUT_COUNTS
    ]
)

# In 64ths: the means that the slow neuron reaches on the training photos.
_FIRST_WEIGHTS = np.array(
    [
        [22, 15, 11, 3, 5, 4, 3, 1, -1, -6, -5, 0, 0, 3, 4, -1],
        [23, 13, 11, 3, 5, 1, 0, -1, 0, 53, -19, -11, -9, 0, -2, -3],
        [25, 11, 10, 1, 1, 0, 14, -3, -5, -1, -3, 39, -17, -5, -7, 3],
    ],
    np.int32,
)
# A learner's step is its normalised error times its normalised input times 2 ** this.
_RATE_BITS = (13, 15)

_WW, _NN = distance(0, -2), distance(-2, 0)
_NWW, _NNEE, _EAST = distance(-1, -2), distance(-2, 2), distance(0, 1)

#: What the predictors keep from step to step, and from predicting to learning.
MEMORY = np.dtype(
    [
        ("inputs", np.int32, (INPUTS, LANES)),
        ("guesses", np.int32, (_PREDICTORS, LANES)),
        ("spreads", np.int32, (_PREDICTORS, LANES)),
        ("shares", np.int32, (_PREDICTORS, LANES)),
        ("usual_miss", np.int32, (LANES,)),
        ("wires", np.int64, (INPUTS, 2)),
    ]
)


class Places(NamedTuple):
    """Where the current samples of three bands are in the front."""

    own: int
    before: int
    two_before: int
    to_misses: int


class Forecast(NamedTuple):
    value: simd.Vector
    spread: simd.Vector
    contrast: simd.Vector  # The sum of the inputs' sizes.


def first_weights(bands: int) -> NDArray[np.int32]:
    """Return weights by band, learner, input and lane."""
    weights = aligned_empty((bands, _LEARNERS, INPUTS, LANES), np.int32)
    kinds = np.minimum(np.arange(bands), KINDS - 1)
    weights[...] = _FIRST_WEIGHTS[kinds, None, :, None] << _WEIGHT_BITS - 6
    return weights


@inline
def start_band(memory: Any, front: NDArray[np.int32], band: int) -> None:
    """Wire the inputs for one band of a strip, and forget the spreads."""
    for i in range(INPUTS):
        wire = _WIRING[min(band, KINDS - 1), i]
        start = band_start(front, band - wire[0]) - band_start(front, band)
        memory.wires[i, 0], memory.wires[i, 1] = start + wire[1], start + wire[2]
    zeros = simd.splat(0, np.int32, LANES)
    for i in range(_PREDICTORS):
        simd.store(memory.spreads, i, zeros)
    simd.store(memory.usual_miss, 0, zeros)


@inline
def predict(
    memory: Any, weights: NDArray[np.int32], front: NDArray[np.int32], places: Places, peak: int
) -> Forecast:
    contrast = _guess(memory, weights, front, places)
    _share_out(memory)
    first = simd.load_row(memory.guesses, 0)
    pull = discord = simd.splat_like(0, first)
    for i in range(1, _PREDICTORS):
        pull += simd.load_row(memory.shares, i) * (simd.load_row(memory.guesses, i) - first)
    value = first + (pull + (1 << _SHARE_BITS - 1) >> _SHARE_BITS)
    for i in range(_PREDICTORS):
        gap = simd.absolute(simd.load_row(memory.guesses, i) - value)
        discord += simd.load_row(memory.shares, i) * gap
    spread = _expected_miss(memory, front, places, discord >> _SHARE_BITS, contrast)
    return Forecast(clip(value, 0, peak << FRACTION_BITS), spread, contrast)


@inline
def _guess(
    memory: Any, weights: NDArray[np.int32], front: NDArray[np.int32], places: Places
) -> simd.Vector:
    """Store each predictor's guess, and return the contrast."""
    own, before = places.own, places.before
    west, north = at(front, own + WEST), at(front, own + NORTH)
    contrast = simd.splat_like(0, west)
    drop = _WEIGHT_BITS - FRACTION_BITS
    slow = fast = simd.splat_like(1 << drop - 1, west)
    for i in range(INPUTS):
        signal = at(front, own + memory.wires[i, 0]) - at(front, own + memory.wires[i, 1])
        simd.store(memory.inputs, i, signal)
        contrast += simd.absolute(signal)
        slow += signal * simd.load(weights, (0, i), LANES)
        fast += signal * simd.load(weights, (1, i), LANES)
    earlier = at(front, before)
    simd.store(memory.guesses, 0, (west << FRACTION_BITS) + (slow >> drop))
    simd.store(memory.guesses, 1, (west << FRACTION_BITS) + (fast >> drop))
    simd.store(memory.guesses, 2, west + earlier - at(front, before + WEST) << FRACTION_BITS)
    simd.store(memory.guesses, 3, north + earlier - at(front, before + NORTH) << FRACTION_BITS)
    simd.store(memory.guesses, 4, west << FRACTION_BITS)
    simd.store(memory.guesses, 5, north << FRACTION_BITS)
    return contrast


@inline
def _share_out(memory: Any) -> None:
    """Give each predictor a share of 256 that falls with the cube of its spread."""
    best = simd.splat(1 << 30, np.int32, LANES)
    for i in range(_PREDICTORS):
        # At equal spreads a learner is the better bet.
        handicap = 0 if i < _LEARNERS else 128
        rank = log2(simd.load_row(memory.spreads, i) + 16) + handicap
        simd.store(memory.shares, i, rank)
        best = simd.minimum(best, rank)
    total = simd.splat_like(0, best)
    for i in range(_PREDICTORS):
        behind = simd.minimum((simd.load_row(memory.shares, i) - best) * 3, 10 << LOG_BITS)
        claim = 512 - (behind & 255) >> (behind >> LOG_BITS)
        simd.store(memory.shares, i, claim)
        total += claim
    scale = divide(simd.splat_like(1 << 22, total), total)
    for i in range(_PREDICTORS):
        claim = simd.load_row(memory.shares, i)
        simd.store(memory.shares, i, claim * scale + (1 << 13) >> 22 - _SHARE_BITS)


@inline
def _expected_miss(
    memory: Any,
    front: NDArray[np.int32],
    places: Places,
    discord: simd.Vector,
    contrast: simd.Vector,
) -> simd.Vector:
    """Weigh the signs of a hard sample. The weights, in 256ths, suit the training photos."""
    own, before = places.own + places.to_misses, places.before + places.to_misses
    far = at(front, own + _WW) + at(front, own + _NN)
    far += at(front, own + _NWW) + at(front, own + _NNEE)
    total = 16 * at(front, own + WEST) + 24 * at(front, own + NORTH) + 12 * far
    total += 20 * (at(front, own + NORTH_WEST) + at(front, own + NORTH_EAST))
    total += 4 * simd.load(memory.usual_miss, 0, LANES) + 88 * discord + 2 * contrast
    total += 16 * at(front, before) + 4 * at(front, before + _EAST)
    total += 8 * at(front, places.two_before + places.to_misses)
    return (total >> 8) + 1


@inline
def learn(
    memory: Any,
    weights: NDArray[np.int32],
    forecast: Forecast,
    samples: simd.Vector,
    coded: simd.Vector,
    peak: int,
) -> simd.Vector:
    """Learn from the lanes that were `coded`, and return how far their predictions missed."""
    truth = samples << FRACTION_BITS
    miss = simd.select(coded, simd.absolute(truth - forecast.value), 0)
    # Each lane also hears from the lanes beside it, so that what it knows is local in both axes.
    usual = simd.load(memory.usual_miss, 0, LANES)
    usual += lane_above(usual, usual) + 3 * lane_below(usual, usual) - 4 * usual >> 3
    simd.store(memory.usual_miss, 0, simd.select(coded, usual + 3 * miss - (3 * usual >> 4), usual))
    for i in range(_PREDICTORS):
        spread = simd.load_row(memory.spreads, i)
        spread += 3 * (lane_above(spread, spread) - spread) >> 3
        error = simd.absolute(truth - simd.load_row(memory.guesses, i))
        simd.store(memory.spreads, i, simd.select(coded, (3 * spread >> 2) + error, spread))

    slow = simd.select(coded, _gain(memory, 0, forecast, truth, peak), 0)
    fast = simd.select(coded, _gain(memory, 1, forecast, truth, peak), 0)
    for i in range(INPUTS):
        signal = simd.load_row(memory.inputs, i)
        old = simd.load(weights, (0, i), LANES)
        simd.store(weights, (0, i), old + lane_before(old, old) + (slow * signal >> 11) + 1 >> 1)
        old = simd.load(weights, (1, i), LANES)
        simd.store(weights, (1, i), old + lane_above(old, old) + (fast * signal >> 11) + 1 >> 1)
    return miss


@inline
def _gain(
    memory: Any, learner: int, forecast: Forecast, truth: simd.Vector, peak: int
) -> simd.Vector:
    """Return a learner's error over the spread and the contrast, so that no scale matters."""
    error = truth - clip(simd.load_row(memory.guesses, learner), 0, peak << FRACTION_BITS)
    surprise = clip(error << 8 >> (log2(forecast.spread + 8) >> LOG_BITS), -1024, 1024)
    return surprise << _RATE_BITS[learner] + 1 >> (log2(forecast.contrast + 8) >> LOG_BITS)
