"""Codes yes-or-no decisions, each with eight opinions and a neuron that weighs them.

An opinion is how the decision went before in one context. A context is any 32-bit number, and is
hashed into one table of counters. The neuron adds up the opinions' log-odds, with weights that
depend on how often each context has been seen, and learns from every outcome.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kohodec.entropy import rans
from kohodec.exact.arithmetic import clip, divide, log2
from kohodec.exact.memory import aligned_empty
from kohodec.native import simd
from kohodec.native.bits import as_int, bit_length
from kohodec.native.jit import inline

OPINIONS = 8
_NEURONS = 56
_CLASSES = 4  # Of experience: a context was seen once, up to 3 times, up to 15, or more.
_INPUTS = OPINIONS * _CLASSES

# A counter is a check of its context, a count, and the chance of a yes.
_CHANCE_BITS = 20
_COUNT_BITS = 7
_CHECK_SHIFT = _CHANCE_BITS + _COUNT_BITS
_CERTAIN = 1 << _CHANCE_BITS
_MOST_COUNT = (1 << _COUNT_BITS) - 1

_ODDS_LIMIT = 15 << 8  # Log-odds are in 256ths of a bit.
GOLDEN = 0x9E3779B1
_SALTS = (np.arange(OPINIONS) * 0x3C6EF372 & 0xFFFFFFFF).astype(np.uint32)


def _chances_by_odds() -> NDArray[np.uint16]:
    """Tabulate the logistic function in fours, with 2 ** x taken as straight within an octave."""
    odds = np.arange(0, 2 * _ODDS_LIMIT + 1, 4)
    ratio = 256 + (odds & 255) << (odds >> 8)
    chances = rans.TOTAL * ratio // (ratio + (256 << (_ODDS_LIMIT >> 8)))
    return np.clip(chances, 1, rans.TOTAL - 1).astype(np.uint16)


_CHANCES = _chances_by_odds()


class Jury(NamedTuple):
    counters: NDArray[np.uint32]
    weights: NDArray[np.int32]  # By neuron and input, in 65536ths.


def new_jury(size_bits: int) -> tuple[NDArray[np.uint32], NDArray[np.int32]]:
    weights = aligned_empty((_NEURONS, _INPUTS), np.int32)
    weights[...] = 18000
    return np.zeros(1 << size_bits, np.uint32), weights


@inline
def mix(first: int, second: int) -> int:
    """Hash two numbers into one of 32 bits."""
    product = (as_int(first) + 1) * GOLDEN & 0xFFFFFFFF
    return (product ^ product >> 15) + as_int(second) & 0xFFFFFFFF


@inline
def vector_of(a: int, b: int, c: int, d: int, e: int, f: int, g: int, h: int) -> simd.Vector:
    return simd.join(simd.join(_pair(a, b), _pair(c, d)), simd.join(_pair(e, f), _pair(g, h)))


@inline
def _pair(first: int, second: int) -> simd.Vector:
    return simd.with_lane(simd.splat(first, np.uint32, 2), 1, second)


@inline
def decide(
    coder: rans.Coder, jury: Jury, topic: int, neuron: int, contexts: simd.Vector, yes: bool
) -> tuple[rans.Coder, bool]:
    """Write or read a decision. Contexts of different topics have nothing to do with another."""
    keys = (contexts + simd.load(_SALTS, 0, OPINIONS)) * GOLDEN
    keys = ((keys ^ keys >> 15) + topic) * GOLDEN
    slots = keys >> 33 - bit_length(jury.counters.size)
    checks = keys >> 7 << _CHECK_SHIFT
    counters = simd.splat_like(0, keys)
    for i in range(OPINIONS):
        counters = simd.with_lane(counters, i, jury.counters[simd.lane(slots, i)])
    known = ((counters ^ checks) >> _CHECK_SHIFT == 0) & (counters != 0)
    counters = simd.reinterpret(simd.select(known, counters, _CERTAIN // 2), np.int32)
    chances, counts = counters & _CERTAIN - 1, counters >> _CHANCE_BITS & _MOST_COUNT

    inputs = _by_experience(log2(chances) - log2(_CERTAIN - chances), counts)
    weights = simd.load(jury.weights, neuron, _INPUTS)
    odds = as_int(simd.total(inputs * (weights >> 4))) >> 12
    chance = as_int(
        _CHANCES[np.uint64(min(max(odds, -_ODDS_LIMIT), _ODDS_LIMIT) + _ODDS_LIMIT >> 2)]
    )
    table = simd.with_lane(simd.splat(rans.TOTAL, np.uint16, 2), 0, rans.TOTAL - chance)
    coder, outcome = rans.code_symbol(coder, table, as_int(yes))

    error = (outcome << rans.PRECISION) - chance
    simd.store(jury.weights, neuron, weights + (inputs * error + (1 << 14) >> 15))
    # A counter moves 1 / (n + 1.3) of the way.
    rates = divide(simd.splat_like(3 << 11, counts), 3 * counts + 4)
    chances += ((outcome << _CHANCE_BITS) - chances >> 1) * rates >> 10
    counters = simd.minimum(counts + 1, _MOST_COUNT) << _CHANCE_BITS | clip(
        chances, 16, _CERTAIN - 16
    )
    counters = simd.reinterpret(counters, np.uint32) | checks
    for i in range(OPINIONS):
        jury.counters[simd.lane(slots, i)] = simd.lane(counters, i)
    return coder, outcome == 1


@inline
def _by_experience(odds: simd.Vector, counts: simd.Vector) -> simd.Vector:
    """Put each opinion into the input for its class, and 0 into its other three."""
    once = simd.select(counts == 1, odds, 0)
    few = simd.select((counts > 1) & (counts < 4), odds, 0)
    some = simd.select((counts >= 4) & (counts < 16), odds, 0)
    return simd.join(simd.join(once, few), simd.join(some, simd.select(counts >= 16, odds, 0)))
