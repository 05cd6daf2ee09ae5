"""The competition for one block: the winner is the neuron with the least error plus bits."""

import numpy as np

from kohodec.mixture.context import winner_odds
from kohodec.mixture.encoder.guess import guess_shortlist
from kohodec.mixture.encoder.memory import NEVER
from kohodec.mixture.encoder.trellis import find_path, follow_path, rough_log2
from kohodec.mixture.geometry import unit_shift
from kohodec.mixture.lanes import saturate, weigh
from kohodec.mixture.rebuild import predict, unweighted
from kohodec.mixture.weights import (
    FIRST_LARGE,
    FIRST_NEURON,
    LAYER_SIZES,
    MAX_COMPETITORS,
)
from kohodec.native import simd
from kohodec.native.bits import lowest_bit
from kohodec.native.jit import inline, routine
from kohodec.native.records import Record

_BITS_PER_DOUBLING = 1.2  # Of a multiple, in a rough cost.


@inline
def _price_winners(weights: Record, node: Record) -> None:
    like = simd.load_row(node.winner_bits, 0)
    odds = simd.convert(winner_odds(weights, node.block, like), np.float32)
    share = np.float32(1) / simd.total(odds)
    simd.store(node.winner_bits, 0, 0 - rough_log2(simd.maximum(odds * share, 2.0**-15)))


@inline
def _try_roughly(
    search: Record, neuron: Record, neuron_aids: Record, node: Record, trial: Record
) -> float:
    """Place the target along a neuron's axes, and price each position on its own."""
    block = node.block
    codeword = unweighted(predict(neuron, block))
    target = simd.convert(simd.load_like(node.target, 0, codeword), np.int32)
    simd.store(search.residual, 0, saturate(target - codeword))
    sums = simd.convert(
        weigh(neuron_aids.analysis, search.residual, len(neuron_aids.analysis)), np.float32
    )
    scale = np.float32(1 << unit_shift(block.level)) / np.float32(block.step)
    positions = sums * (simd.load_row(neuron_aids.factors, 0) * scale)
    simd.store(trial.positions, 0, positions)
    squares = positions * positions
    coded = simd.multiply_add(
        rough_log2(squares + 1), _BITS_PER_DOUBLING / 2, simd.load_row(neuron_aids.prices, 0)
    )
    return simd.total(simd.minimum(squares * search.error_weight, coded))


@inline
def _compete(
    search: Record,
    aids: Record,
    neurons: np.ndarray,
    neuron_aids: np.ndarray,
    first: int,
    node: Record,
    shortlist: int,
) -> None:
    """Price the whole shortlist roughly, and then its best exactly."""
    best, pending = np.float32(NEVER), shortlist
    while pending:
        place = np.uint32(lowest_bit(pending))
        at = np.uint32(first + place)
        rough = _try_roughly(search, neurons[at], neuron_aids[at], node, search.trials[place])
        search.rough_costs[place] = rough + node.winner_bits[place]
        best = min(best, search.rough_costs[place])
        pending &= pending - 1

    bound, best = best + search.trellis_margin, np.float32(NEVER)
    pending = shortlist
    while pending:
        place = np.uint32(lowest_bit(pending))
        at = np.uint32(first + place)
        if search.rough_costs[place] <= bound:
            cost = find_path(
                search, aids, neurons[at], neuron_aids[at], node.block, search.trials[place]
            )
            node.costs[place] = cost + node.winner_bits[place]
            if node.costs[place] < best:
                best, node.block.winner = node.costs[place], place
        pending &= pending - 1
    node.cost = best + node.detail


@routine
def hold_contest(search: Record, weights: Record, aids: Record, node: Record) -> None:
    """Give a node that has its features a winner, multiples and a cost."""
    block = node.block
    _price_winners(weights, node)
    shortlist = guess_shortlist(search, aids, node, LAYER_SIZES[block.layer])
    simd.store(node.costs, 0, simd.splat(NEVER, np.float32, MAX_COMPETITORS))
    first = FIRST_NEURON[block.layer]
    if block.level == 0:
        _compete(search, aids, weights.small, aids.small, first - 1, node, shortlist)
    else:
        _compete(search, aids, weights.large, aids.large, first - FIRST_LARGE, node, shortlist)
    follow_path(search.trials[np.uint32(block.winner)], block)
