"""Between a picture's samples and a tile's planes.

Planes hold samples less half the peak, shifted left so that the peak has 13 bits. Three bands are
mixed by a matrix of the encoder's choice, whose columns also set each plane's relative step.
"""

import numpy as np
from numpy.typing import NDArray

from kohodec.mixture.workspace import SAMPLE_LIMIT, SIDE, TOP
from kohodec.native import simd
from kohodec.native.jit import inline, kernel

MATRIX_BITS = 6
RUN = 32  # Pixels are converted this many at a time, so a box must be at least as wide.
_RUN_SAMPLES = 3 * RUN

_reds, _greens, _blues = (simd.shuffler(range(band, 3 * RUN, 3)) for band in range(3))
_as_pixels = simd.shuffler(np.arange(3 * RUN).reshape(3, RUN).T.ravel())


def shift_for(peak: int) -> int:
    return SAMPLE_LIMIT.bit_length() - max(peak.bit_length(), 1)


@inline
def _to_plane(values: simd.Vector) -> simd.Vector:
    clipped = simd.minimum(simd.maximum(values, -SAMPLE_LIMIT), SAMPLE_LIMIT)
    rounded = simd.convert(clipped + (SAMPLE_LIMIT + 0.5), np.int32) - SAMPLE_LIMIT
    return simd.convert(rounded, np.int16)


@kernel
def split_bands(
    canvas: NDArray[np.unsignedinteger],
    box: tuple[int, int, int, int],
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
                simd.store(
                    planes, (0, TOP + y, SIDE + x), _to_plane((grey - centre) * matrix[0, 0])
                )
                continue
            pixels = simd.load(canvas, (top + y, left + x), _RUN_SAMPLES)
            red = simd.convert(_reds(pixels, pixels), np.float32) - centre
            green = simd.convert(_greens(pixels, pixels), np.float32) - centre
            blue = simd.convert(_blues(pixels, pixels), np.float32) - centre
            for plane in range(3):
                mixed = red * matrix[plane, 0] + green * matrix[plane, 1] + blue * matrix[plane, 2]
                simd.store(planes, (plane, TOP + y, SIDE + x), _to_plane(mixed))


@inline
def _to_band(sums: simd.Vector, shift: int, peak: int) -> simd.Vector:
    bits = MATRIX_BITS + shift
    samples = sums + ((peak + 1 >> 1 << bits) + (1 << bits - 1)) >> bits
    return simd.minimum(simd.maximum(samples, 0), peak)


@inline
def _mix(first_two: simd.Vector, third: simd.Vector, row: np.ndarray) -> simd.Vector:
    pair = simd.splat(row[0] & 0xFFFF | row[1] << 16, np.int32, RUN)
    single = simd.splat(row[2] & 0xFFFF, np.int32, RUN)
    return simd.dot_pairs(first_two, simd.reinterpret(pair, np.int16)) + simd.dot_pairs(
        third, simd.reinterpret(single, np.int16)
    )


@kernel
def join_bands(
    tiles: NDArray[np.void],
    matrix: NDArray[np.int8],
    shift: int,
    peak: int,
    canvas: NDArray[np.unsignedinteger],
    box: tuple[int, int, int, int],
) -> None:
    """Write the planes of `tiles[0]` into a box of a canvas of 1 or 3 bands."""
    top, left, height, width = box
    planes = tiles[0].planes
    for y in range(height):
        for start in range(0, width, RUN):
            x = min(start, width - RUN)
            first = simd.load(planes[0].samples, (TOP + y, SIDE + x), RUN)
            if canvas.shape[2] == 1:
                grey = _to_band(simd.convert(first, np.int32) << MATRIX_BITS, shift, peak)
                simd.store(canvas, (top + y, left + x), simd.convert(grey, canvas.dtype))
                continue
            first_two = simd.interleave(
                first, simd.load(planes[1].samples, (TOP + y, SIDE + x), RUN)
            )
            third = simd.load(planes[2].samples, (TOP + y, SIDE + x), RUN)
            third = simd.interleave(third, third)
            red = simd.convert(
                _to_band(_mix(first_two, third, matrix[0]), shift, peak), canvas.dtype
            )
            green = simd.convert(
                _to_band(_mix(first_two, third, matrix[1]), shift, peak), canvas.dtype
            )
            blue = simd.convert(
                _to_band(_mix(first_two, third, matrix[2]), shift, peak), canvas.dtype
            )
            pixels = _as_pixels(simd.join(red, green), simd.join(blue, blue))
            simd.store(canvas, (top + y, left + x), pixels)
