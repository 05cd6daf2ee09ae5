"""Codes yes-or-no decisions, each with eight opinions and a neuron that weighs them.

An opinion is how the decision went before in one context. A context is any 32-bit number, and is
hashed into one table of counters. The neuron adds up the opinions' log-odds, with weights that
depend on how often each context has been seen, and learns from every outcome.
"""

from typing import Any, NamedTuple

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
_FIRST_WEIGHT = 13000

# A counter is a check of its context, a count, and the chance of a yes.
_CHANCE_BITS = 20
_COUNT_BITS = 7
_CHECK_SHIFT = _CHANCE_BITS + _COUNT_BITS
_CERTAIN = 1 << _CHANCE_BITS
_MOST_COUNT = (1 << _COUNT_BITS) - 1

# A habit is the chance of a yes, at first 7/8, and a count.
_HABITS = 1024
_HABIT_CHANCE_BITS, _HABIT_COUNT_BITS = 22, 10
_MOST_HABIT_COUNT = 500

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
    habits: NDArray[np.uint32]


def new_jury(size_bits: int) -> tuple[NDArray[Any], ...]:
    weights = aligned_empty((_NEURONS, _INPUTS), np.int32)
    weights[...] = _FIRST_WEIGHT
    return np.zeros(1 << size_bits, np.uint32), weights, np.full(_HABITS, 7 << 29, np.uint32)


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
    """Write or read a decision. Equal contexts of different topics are not the same."""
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
    odds = min(max(odds, -_ODDS_LIMIT), _ODDS_LIMIT)
    chance = as_int(_CHANCES[np.uint64(odds + _ODDS_LIMIT >> 2)])
    coder, outcome = _code_outcome(coder, chance, yes)

    error = (outcome << rans.PRECISION) - chance
    simd.store(jury.weights, neuron, weights + (inputs * error + (1 << 13) >> 14))
    # A counter moves 1 / (n + 1.3) of the way.
    rates = divide(simd.splat_like(3 << 11, counts), 3 * counts + 4)
    chances += ((outcome << _CHANCE_BITS) - chances >> 1) * rates >> 10
    chances = clip(chances, 16, _CERTAIN - 16)
    counters = simd.minimum(counts + 1, _MOST_COUNT) << _CHANCE_BITS | chances
    counters = simd.reinterpret(counters, np.uint32) | checks
    for i in range(OPINIONS):
        jury.counters[simd.lane(slots, i)] = simd.lane(counters, i)
    return coder, outcome == 1


@inline
def decide_by_habit(
    coder: rans.Coder, jury: Jury, habit: int, yes: bool
) -> tuple[rans.Coder, bool]:
    """Write or read a decision that is nearly sure, with one counter and at a tenth of the work."""
    counter = as_int(jury.habits[np.uint64(habit)])
    count, chance = counter & (1 << _HABIT_COUNT_BITS) - 1, counter >> _HABIT_COUNT_BITS
    coarse = chance >> _HABIT_CHANCE_BITS - rans.PRECISION
    coder, outcome = _code_outcome(coder, max(coarse, 1), yes)
    chance += outcome * ((1 << _HABIT_CHANCE_BITS) - 1) - chance >> bit_length(count + 1)
    jury.habits[np.uint64(habit)] = chance << _HABIT_COUNT_BITS | min(count + 1, _MOST_HABIT_COUNT)
    return coder, outcome == 1


@inline
def _code_outcome(coder: rans.Coder, chance: int, yes: bool) -> tuple[rans.Coder, int]:
    table = simd.with_lane(simd.splat(rans.TOTAL, np.uint16, 2), 0, rans.TOTAL - chance)
    return rans.code_symbol(coder, table, as_int(yes))


@inline
def _by_experience(odds: simd.Vector, counts: simd.Vector) -> simd.Vector:
    """Put each opinion into the input for its class, and 0 into its other three."""
    once = simd.select(counts == 1, odds, 0)
    few = simd.select((counts > 1) & (counts < 4), odds, 0)
    some = simd.select((counts >= 4) & (counts < 16), odds, 0)
    return simd.join(simd.join(once, few), simd.join(some, simd.select(counts >= 16, odds, 0)))
