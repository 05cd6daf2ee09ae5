"""The order of a plane's symbols, written once for both directions."""

import numpy as np

from kohodec.entropy.odds import code_by_odds
from kohodec.entropy.rans import Coder, code_bits, code_symbol, is_writing
from kohodec.entropy.shortcuts import code_likely_symbol, prefetch_shortcut
from kohodec.mixture.border import take_border
from kohodec.mixture.context import (
    cell_at,
    first_spreads,
    level_of,
    mark_cells,
    place_block,
    spread_class,
    survey,
    widen_spreads,
    winner_odds,
)
from kohodec.mixture.geometry import SUPERBLOCK_CELLS, largest_level_at
from kohodec.mixture.quantisers import index_of, magnitude_of, next_state
from kohodec.mixture.rebuild import rebuild_with
from kohodec.mixture.weights import (
    EVEN_QUANTISER,
    FIRST_LARGE,
    FIRST_NEURON,
    LAST_MULTIPLE,
    LAYER_SIZES,
    MAX_COMPETITORS,
    ODD_QUANTISER,
)
from kohodec.native import simd
from kohodec.native.bits import as_int, count_ones
from kohodec.native.jit import inline
from kohodec.native.records import Record

# A number is coded as a class, and then its place in the class as this many plain bits.
COUNT_BITS = np.array([0, 0, 0, 0, 0, 1, 1, 2, 2, 3, 3, 3, 3, 3, 2, 2], np.int16)
INDEX_BITS = np.array([0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 2, 3, 4, 5, 7, 14], np.int16)
COUNT_STARTS, INDEX_STARTS = (
    (np.cumsum(1 << bits) - (1 << bits)).astype(np.int16) for bits in (COUNT_BITS, INDEX_BITS)
)
_PLAIN_INDICES = int(np.count_nonzero(INDEX_BITS == 0))
_USUAL_COUNT = 8  # Most blocks have no more multiples than this.
_FEW_COMPETITORS = MAX_COMPETITORS // 2


@inline
def class_of(starts: np.ndarray, number: int) -> int:
    return count_ones(simd.mask_bits(simd.load(starts, 0, 16) <= number)) - 1


@inline
def _code_count(coder: Coder, table: simd.Vector, count: int) -> tuple[Coder, int]:
    coder, symbol = code_symbol(coder, table, class_of(COUNT_STARTS, count))
    start, bits, place = as_int(COUNT_STARTS[symbol]), as_int(COUNT_BITS[symbol]), 0
    if bits:
        coder, place = code_bits(coder, bits, count - start)
    return coder, start + place


@inline
def _code_index(
    coder: Coder, weights: Record, table: tuple[np.uint64, ...], multiple: int
) -> tuple[Coder, int, int]:
    """Code a multiple's index, and 1 if it is negative. The sign is its symbol's lowest bit."""
    given = index_of(multiple)
    coder, symbol = code_likely_symbol(
        coder,
        weights.shortcuts[table],
        weights.multiple_tables[table],
        2 * class_of(INDEX_STARTS, given) + (multiple < 0),
    )
    index = symbol >> 1
    if index >= _PLAIN_INDICES:
        coder, place = code_bits(coder, as_int(INDEX_BITS[index]), given - INDEX_STARTS[index])
        index = INDEX_STARTS[index] + place
    return coder, index, symbol & 1


@inline
def _class_at(spreads: simd.Vector, axis: int) -> np.uint64:
    """Return the class of an axis's spread. Axis -1 gives one that is never used."""
    return np.uint64(spread_class(as_int(simd.lane(spreads, axis & simd.lane_count(spreads) - 1))))


@inline
def _code_multiples(
    coder: Coder, weights: Record, neuron: Record, block: Record
) -> tuple[Coder, int]:
    """Code a block's count and its multiples, last first. Return the sum of their magnitudes."""
    spreads = first_spreads(neuron, as_int(block.activity))
    counts = simd.load_row(neuron.count_tables, block.activity)
    coder, count = _code_count(coder, counts, as_int(block.count))
    count = min(count, simd.lane_count(spreads))
    if not is_writing(coder):
        block.count = count
        simd.store(block.multiples, 0, simd.reinterpret(simd.splat_like(0, spreads), np.int16))
    layer, state, role, total = np.uint64(block.layer), 0, LAST_MULTIPLE, 0
    coming = _class_at(spreads, count - 1)
    for axis in range(count - 1, -1, -1):
        table = (layer, coming, np.uint64(role))
        # A multiple never widens the very next spread, so the next table need not wait for it.
        coming = _class_at(spreads, axis - 1)
        if not is_writing(coder):
            prefetch_shortcut(weights.shortcuts[layer, coming, EVEN_QUANTISER])
            prefetch_shortcut(weights.shortcuts[layer, coming, ODD_QUANTISER])
        given = as_int(block.multiples[np.uint32(axis)])
        coder, index, negative = _code_index(coder, weights, table, given)
        magnitude = magnitude_of(index, state)
        block.multiples[np.uint32(axis)] = (magnitude ^ -negative) + negative
        spreads = widen_spreads(spreads, neuron, axis, magnitude)
        state = next_state(state, index)
        role = state & 1
        total += magnitude
    return coder, total


@inline
def _prefetch_probabilities(neuron: Record, block: Record) -> None:
    simd.prefetch(neuron.count_tables, block.activity)
    for row in range(len(neuron.spread)):
        simd.prefetch(neuron.spread, row)
    for axis in range(_USUAL_COUNT):
        simd.prefetch(neuron.coupling, axis)


@inline
def _code_block(
    coder: Coder, weights: Record, neuron: Record, tile: Record, block: Record
) -> Coder:
    if is_writing(coder):  # The encoder's search has rebuilt the block already.
        return _code_multiples(coder, weights, neuron, block)[0]
    _prefetch_probabilities(neuron, block)
    take_border(tile, block)  # While those arrive.
    coder, magnitude = _code_multiples(coder, weights, neuron, block)
    mark_cells(tile.planes[np.uint32(tile.plane)], block, magnitude)
    rebuild_with(neuron, tile, block)
    return coder


@inline
def _code_level(coder: Coder, weights: Record, tile: Record, block: Record) -> Coder:
    """Code split flags, from the largest block that starts here, until one says no."""
    chosen = level_of(cell_at(tile.planes[np.uint32(tile.plane)], as_int(block.y), as_int(block.x)))
    for level in range(largest_level_at(as_int(block.order)), -1, -1):
        survey(tile, block, level)
        if level == 0:
            break
        situation = (block.layer, block.activity, block.split_situation)
        table = simd.load_row(weights.split_tables, situation)
        coder, split = code_symbol(coder, table, as_int(chosen < level))
        if not split:
            break
    return coder


@inline
def _code_winner(coder: Coder, weights: Record, block: Record) -> tuple[Coder, int]:
    winner, half = as_int(block.winner), simd.splat(0, np.int16, _FEW_COMPETITORS)
    if LAYER_SIZES[block.layer] <= _FEW_COMPETITORS:
        return code_by_odds(coder, winner_odds(weights, block, half), winner)
    return code_by_odds(coder, winner_odds(weights, block, simd.join(half, half)), winner)


@inline
def code_superblock(
    coder: Coder, weights: Record, tile: Record, superblock: tuple[int, int]
) -> Coder:
    """Write the blocks in `tile.blocks`, where each lies at its order; or read and rebuild them."""
    order = as_int(0)
    while order < SUPERBLOCK_CELLS:
        block = tile.blocks[np.uint32(order if is_writing(coder) else 0)]
        if not place_block(tile, block, superblock, order):
            order += 1 << 2 * largest_level_at(order)
            continue
        coder = _code_level(coder, weights, tile, block)
        coder, block.winner = _code_winner(coder, weights, block)
        number = FIRST_NEURON[block.layer] + block.winner
        if block.level == 0:
            coder = _code_block(coder, weights, weights.small[np.uint32(number - 1)], tile, block)
        else:
            neuron = weights.large[np.uint32(number - FIRST_LARGE)]
            coder = _code_block(coder, weights, neuron, tile, block)
        order += 1 << 2 * block.level
    return coder
