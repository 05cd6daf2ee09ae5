"""Passes over 16 pixels of a row with one decision, where a copy has been right above them."""

import numpy as np
from numpy.typing import NDArray

from kohodec.entropy import rans
from kohodec.exact.decisions import Jury, decide, decide_by_habit, mix, vector_of
from kohodec.exact.matches import Scene
from kohodec.exact.sheet import BLOCK
from kohodec.native import simd
from kohodec.native.bits import as_int
from kohodec.native.jit import inline

# What became of a span.
COPIED, REFUSED, NOT_ASKED = range(3)

_TOPIC = 0
_FIRST_NEURON = 24
_MOST_ROWS = 6


@inline
def code_span(
    coder: rans.Coder,
    jury: Jury,
    scene: Scene,
    fates: NDArray[np.uint8],
    place: int,
    span: int,
    count: int,
) -> tuple[rans.Coder, int]:
    """Return the fate of `count` pixels from `place` on. `fates[1:]` has each column's latest."""
    pixels, lanes = scene.pixels, (1 << count) - 1
    distance, rows = _best_copy(scene, place, span * BLOCK, lanes)
    if rows == 0:
        return coder, NOT_ASKED
    source = simd.load(pixels, place - distance, BLOCK)
    news = _unequal(scene, place - distance, place - scene.stride) & lanes
    edges = _unequal(scene, place - distance, place - distance - 1) & lanes
    kind = (distance == scene.stride) * 4 + (news != 0) * 2 + (edges != 0)
    near = as_int(fates[span]) * 9 + as_int(fates[span + 1]) * 3 + as_int(fates[span + 2])
    same = _unequal(scene, place, place - distance) & lanes == 0
    if near == 0 and rows == _MOST_ROWS and news == 0:
        coder, same = decide_by_habit(coder, jury, kind, same)
    else:
        contexts = vector_of(
            near * 8 + kind,
            rows * 8 + kind,
            (near * 8 + kind) * 8 + rows,
            distance * 8 + kind,
            news << BLOCK | edges,
            (span * 8 + kind) * 4 + as_int(fates[span + 1]),
            (place - span * BLOCK) * 8 + kind,
            mix(as_int(simd.lane(source, 0)), near),
        )
        coder, same = decide(coder, jury, _TOPIC, _FIRST_NEURON + kind, contexts, same)
    if not same:
        return coder, REFUSED
    simd.store(pixels, place, simd.select(simd.lane_numbers(source) < count, source, 0))
    simd.store(scene.distances, span * BLOCK + 1, simd.splat(distance, np.int32, BLOCK))
    return coder, COPIED


@inline
def _best_copy(scene: Scene, place: int, column: int, lanes: int) -> tuple[int, int]:
    """Of the copies from above the middle, from the left, and of the row above, take the best."""
    above, left = as_int(scene.distances[column + 1 + BLOCK // 2]), as_int(scene.distances[column])
    best, most = scene.stride, 0
    for distance in (above, left, scene.stride):
        if distance >= BLOCK and most < _MOST_ROWS:
            rows = _rows_alike(scene, place, distance, lanes)
            if rows > most:
                best, most = distance, rows
    return best, most


@inline
def _rows_alike(scene: Scene, place: int, distance: int, lanes: int) -> int:
    """Count the rows above a span that a copy would have got right."""
    if scene.pixels[place - 1] != scene.pixels[place - 1 - distance]:
        return 0
    for rows in range(_MOST_ROWS):
        place -= scene.stride
        if _unequal(scene, place, place - distance) & lanes:
            return rows
    return _MOST_ROWS


@inline
def _unequal(scene: Scene, first: int, second: int) -> int:
    pixels = scene.pixels
    return simd.mask_bits(simd.load(pixels, first, BLOCK) != simd.load(pixels, second, BLOCK))
