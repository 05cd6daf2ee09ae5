"""The search of a superblock: depth first, each block against the best of its four children."""

import numpy as np

from kohodec.mixture.border import take_border
from kohodec.mixture.context import mark_cells, place_block, survey
from kohodec.mixture.encoder.contest import hold_contest
from kohodec.mixture.encoder.guess import guess_split_gain, take_features
from kohodec.mixture.encoder.memory import NEVER
from kohodec.mixture.encoder.target import take_target
from kohodec.mixture.geometry import LARGE_INPUTS, TOP_LEVEL
from kohodec.mixture.rebuild import rebuild_with
from kohodec.mixture.weights import FIRST_LARGE, FIRST_NEURON
from kohodec.native import simd
from kohodec.native.bits import as_int
from kohodec.native.jit import inline
from kohodec.native.records import Record

_LEAST_CHILD_BITS = 1.5  # Few blocks cost less, so a split that cannot afford this is dropped.
_MOST_DETAIL_BITS = 16  # For each cell.
_MOST_UNIT_BITS = 20 * LARGE_INPUTS  # More means that a multiple cannot reach its position.


@inline
def _is_unusual(node: Record) -> bool:
    """Say whether a costed node is unlike those from which the split guesser has learned."""
    block = node.block
    is_first = block.y == 0 and block.x == 0  # With no border, all of its brightness is coded.
    loses_much = node.detail > _MOST_DETAIL_BITS << 2 * block.level
    return is_first or loses_much or node.cost - node.detail > _MOST_UNIT_BITS


@inline
def _open(
    search: Record, weights: Record, aids: Record, tile: Record, node: Record, level: int
) -> None:
    """Cost a placed node as one block, and decide whether its children deserve a search."""
    block = node.block
    survey(tile, block, level)
    take_border(tile, block)
    take_target(search, tile, node)
    node.detail *= aids.detail_weights[np.uint32(block.layer)]
    take_features(search, node)
    hold_contest(search, weights, aids, node)
    node.plane, node.children_done, node.split_cost = tile.plane, 0, NEVER
    if level > 0:
        situation = (block.layer, block.activity, block.split_situation)
        flag_bits = simd.load_row(aids.split_bits, situation)
        node.cost += simd.lane(flag_bits, 0)
        gain = guess_split_gain(search, aids, node, simd.lane(flag_bits, 1))
        if gain >= search.split_gain or _is_unusual(node):
            node.split_cost = simd.lane(flag_bits, 1)


@inline
def _keep(weights: Record, tile: Record, block: Record) -> None:
    """Make a block part of the plane, in place of whatever its children left there."""
    number = FIRST_NEURON[block.layer] + block.winner
    if block.level == 0:
        rebuild_with(weights.small[np.uint32(number - 1)], tile, block)
    else:
        rebuild_with(weights.large[np.uint32(number - FIRST_LARGE)], tile, block)
    magnitudes = simd.absolute(simd.load_row(block.multiples, 0))
    magnitude = simd.total(simd.dot_pairs(magnitudes, simd.splat_like(1, magnitudes)))
    mark_cells(tile.planes[np.uint32(tile.plane)], block, as_int(magnitude))
    tile.blocks[np.uint32(block.order)] = block


@inline
def search_superblock(
    search: Record,
    weights: Record,
    aids: Record,
    tile: Record,
    superblock: tuple[int, int],
    journal: np.ndarray,
) -> None:
    """Choose a superblock's blocks. If `journal` has room, it gets a copy of every node."""
    level, order = as_int(TOP_LEVEL), as_int(0)
    while True:
        node = search.nodes[np.uint32(level)]
        if place_block(tile, node.block, superblock, order):
            _open(search, weights, aids, tile, node, level)
        else:
            level += 1
        # Close finished nodes, until one has a child left that could still make it split.
        while True:
            node = search.nodes[np.uint32(level)]
            children_left = 4 - node.children_done
            if children_left and node.split_cost + children_left * _LEAST_CHILD_BITS < node.cost:
                break
            if children_left or node.cost <= node.split_cost:
                _keep(weights, tile, node.block)
            if search.journalled < len(journal):
                journal[np.uint32(search.journalled)] = node
                search.journalled += 1
            if level == TOP_LEVEL:
                return
            cost = node.cost if children_left else min(node.cost, node.split_cost)
            level += 1
            search.nodes[np.uint32(level)].split_cost += cost
        level -= 1
        order = node.block.order + (node.children_done << 2 * level)
        node.children_done += 1
