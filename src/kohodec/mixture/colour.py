"""Between a picture's samples and a tile's planes.

Planes hold samples less half the peak, shifted left so that the peak has 13 bits. Three bands are
mixed by a matrix of the encoder's choice, whose columns also set each plane's relative step.
"""

import functools

import numpy as np
from numpy.typing import NDArray

from kohodec.mixture.canvas import Box, Canvas
from kohodec.mixture.geometry import CELL
from kohodec.mixture.lanes import round_to_samples
from kohodec.mixture.smoothing import repeat_edges, smooth_rows, smoothed
from kohodec.mixture.workspace import SAMPLE_LIMIT, SIDE, TOP, fill_superblocks
from kohodec.native import simd
from kohodec.native.bits import as_int
from kohodec.native.jit import inline, kernel

MATRIX_BITS = 6
RUN = 32  # Pixels are converted this many at a time, so a box must be at least as wide.
_RUN_SAMPLES = 3 * RUN

_reds, _greens, _blues = (simd.shuffler(range(band, 3 * RUN, 3)) for band in range(3))
_as_pixels = simd.shuffler(np.arange(3 * RUN).reshape(3, RUN).T.ravel())


@functools.lru_cache(16)
def shift_for(peak: int) -> int:
    return SAMPLE_LIMIT.bit_length() - max(peak.bit_length(), 1)


@kernel
def split_bands(
    canvas: Canvas,
    box: Box,
    centre: int,
    matrix: NDArray[np.float32],
    planes: NDArray[np.int16],
) -> None:
    """Fill `planes` with `matrix @ (pixel - centre)` for a box of a canvas of 1 or 3 bands."""
    top, left, height, width = box
    for y in range(height):
        for start in range(0, width, RUN):
            x = min(start, width - RUN)
            if canvas.shape[2] == 1:
                grey = simd.convert(simd.load(canvas, (top + y, left + x), RUN), np.float32)
                values = round_to_samples((grey - centre) * matrix[0, 0], SAMPLE_LIMIT)
                simd.store(planes, (0, TOP + y, SIDE + x), values)
                continue
            pixels = simd.load(canvas, (top + y, left + x), _RUN_SAMPLES)
            red = simd.convert(_reds(pixels, pixels), np.float32) - centre
            green = simd.convert(_greens(pixels, pixels), np.float32) - centre
            blue = simd.convert(_blues(pixels, pixels), np.float32) - centre
            for plane in range(3):
                mixed = red * matrix[plane, 0] + green * matrix[plane, 1] + blue * matrix[plane, 2]
                values = round_to_samples(mixed, SAMPLE_LIMIT)
                simd.store(planes, (plane, TOP + y, SIDE + x), values)
    for plane in range(canvas.shape[2]):
        fill_superblocks(planes[plane], height, width)


@inline
def _to_band(sums: simd.Vector, shift: int, peak: int, canvas: np.ndarray) -> simd.Vector:
    bits = MATRIX_BITS + shift
    samples = sums + ((peak + 1 >> 1 << bits) + (1 << bits - 1)) >> bits
    narrow = simd.convert(simd.minimum(simd.maximum(samples, 0), 0xFFFF), np.uint16)
    return simd.convert(simd.minimum(narrow, peak), canvas.dtype)


@inline
def _paired(first: int, second: int) -> simd.Vector:
    return simd.reinterpret(simd.splat(first & 0xFFFF | second << 16, np.int32, RUN), np.int16)


@inline
def _mix(first_two: simd.Vector, third_twice: simd.Vector, weights: tuple[int, ...]) -> simd.Vector:
    sums = simd.dot_pairs(first_two, _paired(weights[0], weights[1]))
    # The third weight goes in two halves: LLVM would turn a pair with a 0 into a slow multiply.
    return sums + simd.dot_pairs(third_twice, _paired(weights[2] >> 1, weights[2] + 1 >> 1))


@kernel
def paint_bands(
    tiles: NDArray[np.void],
    filters: NDArray[np.void],
    matrix: tuple[int, ...],
    shift: int,
    peak: int,
    canvas: Canvas,
    box: Box,
) -> None:
    """Smooth the planes of `tiles[0]`, and write them into a box of a canvas of 1 or 3 bands."""
    top, left, height, width = box
    tile, bands = tiles[0], canvas.shape[2]
    for plane in range(bands):
        repeat_edges(tile, tile.planes[plane].samples)
    for y in range(height):
        if y % CELL == 0:
            for plane in range(bands):
                smooth_rows(tile, plane, filters, y)
        for start in range(0, width, RUN):
            x = min(start, width - RUN)
            first = smoothed(tile, as_int(0), y, x, simd.splat(0, np.int16, RUN))
            if bands == 1:
                grey = simd.convert(first, np.int32) << MATRIX_BITS
                simd.store(canvas, (top + y, left + x), _to_band(grey, shift, peak, canvas))
                continue
            first_two = simd.interleave(first, smoothed(tile, as_int(1), y, x, first))
            third = smoothed(tile, as_int(2), y, x, first)
            third = simd.interleave(third, third)
            red = _to_band(_mix(first_two, third, matrix[0:3]), shift, peak, canvas)
            green = _to_band(_mix(first_two, third, matrix[3:6]), shift, peak, canvas)
            blue = _to_band(_mix(first_two, third, matrix[6:9]), shift, peak, canvas)
            pixels = _as_pixels(simd.join(red, green), simd.join(blue, blue))
            simd.store(canvas, (top + y, left + x), pixels)
