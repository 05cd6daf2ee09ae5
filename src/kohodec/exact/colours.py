"""Spells out a colour that no copy offered, band by band, from each band's highest bit down.

Some contexts hold exact values, and so learn a palette. Others hold how far a guess is from the
value at which the bit turns over, and so learn smooth shades.
"""

import numpy as np

from kohodec.entropy import rans
from kohodec.exact.decisions import Jury, decide, mix, vector_of
from kohodec.exact.matches import Scene
from kohodec.native import simd
from kohodec.native.bits import as_int, bit_length
from kohodec.native.jit import inline

_FIRST_TOPIC = 3
_FIRST_NEURON = 32


@inline
def spell_colour(
    coder: rans.Coder, jury: Jury, scene: Scene, place: int, source: int, grade: int
) -> tuple[rans.Coder, int]:
    """Write or read the colour at `place`. `source` is the copy that fitted best."""
    around = _neighbours(scene, place, source)
    truth, mask = as_int(scene.pixels[place]), (1 << scene.depth) - 1
    change = simd.splat_like(0, around)
    colour = 0
    for band in range(scene.bands):
        low = band * scene.depth
        values, value = around >> low & mask, truth >> low & mask
        # Each neighbour is moved by as much as the band before differed from it.
        guesses = values + change
        coder, value = _code_bits(coder, jury, band, colour, guesses, scene.depth, grade, value)
        change = value - values
        colour |= value << low
    return coder, colour


@inline
def _neighbours(scene: Scene, place: int, source: int) -> simd.Vector:
    """Return the colours W, N, NW, NE, WW and NN, the source's, and the one above that."""
    pixels, above = scene.pixels, place - scene.stride
    colours = vector_of(
        as_int(pixels[place - 1]),
        as_int(pixels[above]),
        as_int(pixels[above - 1]),
        as_int(pixels[above + 1]),
        as_int(pixels[place - 2]),
        as_int(pixels[above - scene.stride]),
        as_int(pixels[source]),
        as_int(pixels[source - scene.stride]),
    )
    return simd.reinterpret(colours, np.int32)


@inline
def _lane(vector: simd.Vector, index: int) -> int:
    return as_int(simd.lane(vector, index))


@inline
def _side(gap: int) -> int:
    """Sort a gap into one of 64 classes, by its sign and the length of its size."""
    return 2 * bit_length(gap ^ gap >> 63) + (gap < 0)


@inline
def _code_bits(
    coder: rans.Coder,
    jury: Jury,
    band: int,
    colour: int,
    guesses: simd.Vector,
    depth: int,
    grade: int,
    truth: int,
) -> tuple[rans.Coder, int]:
    w, n, nw, ne = _lane(guesses, 0), _lane(guesses, 1), _lane(guesses, 2), _lane(guesses, 3)
    copy = _lane(guesses, 6)
    plane, slope = w + n - nw, 2 * n - _lane(guesses, 5)
    moved_copy = copy + n - _lane(guesses, 7)
    busy = bit_length(abs(w - nw) + abs(n - nw) + abs(n - ne))
    value = 0
    for bit in range(depth - 1, -1, -1):
        turn = value + (1 << bit)
        node = mix(colour, turn)
        contexts = vector_of(
            node,
            mix(node, w),
            mix(node, n),
            mix(mix(node, w), n),
            (_side(plane - turn) * 64 + busy) * 16 + bit,
            (_side(w - turn) * 64 + _side(n - turn)) * 16 + bit,
            (_side(slope - turn) * 64 + _side(ne - turn)) * 16 + bit,
            ((_side(copy - turn) * 64 + _side(moved_copy - turn)) * 16 + (grade >> 2)) * 16 + bit,
        )
        neuron = _FIRST_NEURON + min(band, 2) * 8 + min(bit, 7)
        coder, yes = decide(
            coder, jury, _FIRST_TOPIC + band, neuron, contexts, truth >> bit & 1 == 1
        )
        value = turn if yes else value
    return coder, value
