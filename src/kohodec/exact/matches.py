"""Finds earlier places whose surroundings look like those of the current pixel.

Pixels are 32-bit colours in one flat array with margins, so a place is a number and a copy is a
distance back. No distance is ever stored in a file: the decoder finds the same ones.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kohodec.exact.decisions import GOLDEN
from kohodec.native import simd
from kohodec.native.bits import as_int, bit_length, count_ones
from kohodec.native.jit import inline

SOURCES = 8
TEMPLATES = 3

# A window is the 8 pixels to the left, and 8 around the column in each of the 7 rows above.
_DOWN = np.repeat(-np.arange(8), 8)
_RIGHT = np.concatenate([np.arange(-8, 0), np.tile(np.arange(-4, 4), 7)])
_DISTANCES = _DOWN**2 + _RIGHT**2


def _within(squared_distance: int) -> int:
    """Return the lanes of a window that are so near, as the bits of an int64."""
    return sum(1 << int(lane) for lane in np.flatnonzero(squared_distance >= _DISTANCES))


NEAREST_4, NEAREST_12, NEAREST_24 = _within(2), _within(8), _within(16)
_FACTORS = np.array([pow(GOLDEN, lane + 1, 1 << 32) for lane in range(64)], np.uint32)
_TEMPLATE_FACTORS = np.array([_FACTORS * (limit >= _DISTANCES) for limit in (2, 5, 18)])


class Scene(NamedTuple):
    pixels: NDArray[np.uint32]
    stride: int
    distances: NDArray[np.int32]  # At `column + 1`, the copy that served its latest pixel.
    latest: NDArray[np.int32]  # By template and hash, the latest place with such surroundings.
    bands: int
    depth: int


class Rivals(NamedTuple):
    """Eight copies that compete for a pixel. The one with the least rank is asked first."""

    distances: simd.Vector
    colours: simd.Vector
    ranks: simd.Vector  # Unlikeness of the surroundings times 8, plus the lane.


@inline
def window(scene: Scene, place: int) -> simd.Vector:
    pixels, stride, above = scene.pixels, scene.stride, place - 4
    first = simd.join(simd.load(pixels, place - 8, 8), simd.load(pixels, above - stride, 8))
    second = _two_rows(scene, above - 2 * stride)
    rest = simd.join(_two_rows(scene, above - 4 * stride), _two_rows(scene, above - 6 * stride))
    return simd.join(simd.join(first, second), rest)


@inline
def _two_rows(scene: Scene, start: int) -> simd.Vector:
    lower = simd.load(scene.pixels, start, 8)
    return simd.join(lower, simd.load(scene.pixels, start - scene.stride, 8))


@inline
def template_hashes(around: simd.Vector) -> tuple[int, int, int]:
    """Hash the nearest 4, 10 and 30 pixels."""
    stirred = around ^ around >> 15
    return (
        as_int(simd.total(stirred * simd.load(_TEMPLATE_FACTORS, 0, 64))),
        as_int(simd.total(stirred * simd.load(_TEMPLATE_FACTORS, 1, 64))),
        as_int(simd.total(stirred * simd.load(_TEMPLATE_FACTORS, 2, 64))),
    )


@inline
def differences(scene: Scene, around: simd.Vector, source: int) -> int:
    return simd.mask_bits(window(scene, source) != around)


@inline
def find_rivals(
    scene: Scene, place: int, column: int, around: simd.Vector, hashes: tuple[int, int, int]
) -> Rivals:
    """Gather the neighbours' copies, the latest look-alikes, and the two nearest pixels."""
    distances = simd.splat(scene.distances[column + 1], np.int32, SOURCES)
    distances = simd.with_lane(distances, 1, scene.distances[column])
    distances = simd.with_lane(distances, 2, scene.distances[column + 2])
    distances = simd.with_lane(distances, 6, scene.stride)
    distances = simd.with_lane(distances, 7, 1)
    for template in range(TEMPLATES):
        slot = np.uint64(hashes[template] >> 33 - bit_length(scene.latest.shape[1]))
        seen = scene.latest[template, slot]
        scene.latest[template, slot] = place
        distances = simd.with_lane(distances, 5 - template, place - seen if seen else scene.stride)
    colours, ranks = simd.splat(0, np.uint32, SOURCES), simd.splat_like(0, distances)
    for i in range(SOURCES):
        source = place - simd.lane(distances, i)
        unlike = differences(scene, around, source)
        unlikeness = count_ones(unlike) + count_ones(unlike & NEAREST_24)
        unlikeness += 3 * count_ones(unlike & NEAREST_12) + 8 * count_ones(unlike & NEAREST_4)
        colours = simd.with_lane(colours, i, scene.pixels[np.uint64(source)])
        ranks = simd.with_lane(ranks, i, unlikeness * SOURCES + i)
    return Rivals(distances, colours, ranks)
