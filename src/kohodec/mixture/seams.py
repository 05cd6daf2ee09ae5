"""Deblocking where two tiles meet. It works on finished pixels, so tiles stay independent."""

import numpy as np
from numpy.typing import NDArray

from kohodec.mixture.canvas import Box, Canvas
from kohodec.native.bits import as_int
from kohodec.native.jit import kernel

MARGIN = 4

# How much of the jump each sample takes, in 64ths, by its distance from the seam.
_SHARES = (22, 13, 7, 3)


@kernel
def _mend(
    samples: NDArray[np.unsignedinteger],
    seam: tuple[int, int, int, int],
    across: int,
    room: tuple[int, int],
    strength: int,
) -> None:
    """Spread small jumps over their surroundings, in the flat samples of a canvas.

    `seam` is the first sample after it, its length in pixels, the distance between those, and the
    number of bands. `room` is how many pixels there are before and after it, up to MARGIN.
    """
    start, length, along, bands = seam
    before, after = room
    for pixel in range(length):
        for at in range(start + pixel * along, start + pixel * along + bands):
            p0, q0 = as_int(samples[at - across]), as_int(samples[at])
            p1, q1 = (
                as_int(samples[at - min(before, 2) * across]),
                as_int(samples[at + min(after - 1, 1) * across]),
            )
            # What the slopes on both sides do not explain, in sixteenths.
            jump = 16 * (q0 - p0) - 8 * (p0 - p1 + q1 - q0)
            roughness = 16 * (abs(p0 - p1) + abs(q1 - q0))
            size = min(abs(jump), 16 * abs(q0 - p0), max(strength - abs(jump) - roughness, 0))
            if size == 0 or (jump > 0) != (q0 > p0):
                continue
            low, high = min(p0, q0), max(p0, q0)
            for distance in range(MARGIN):
                change = (size * _SHARES[distance] + 512 >> 10) * (1 if jump > 0 else -1)
                # No sample passes both its own value and the seam's, so none leaves the range.
                if distance < before:
                    old = as_int(samples[at - (distance + 1) * across])
                    samples[at - (distance + 1) * across] = min(
                        max(old + change, min(old, low)), max(old, high)
                    )
                if distance < after:
                    old = as_int(samples[at + distance * across])
                    samples[at + distance * across] = min(
                        max(old - change, min(old, low)), max(old, high)
                    )


def mend_seam(canvas: Canvas, box: Box, side: str, strength: int) -> None:
    """Deblock the "left" or "top" edge of the box `(top, left, height, width)` of a canvas."""
    top, left, height, width = box
    rows, columns, bands = canvas.shape
    row = columns * bands
    if side == "left":
        length, along, across, room = (
            min(height, rows - top),
            row,
            bands,
            (left, min(width, columns - left)),
        )
    else:
        length, along, across, room = (
            min(width, columns - left),
            bands,
            row,
            (top, min(height, rows - top)),
        )
    if min(room) > 0:
        seam = (top * row + left * bands, length, along, bands)
        _mend(
            canvas.reshape(-1), seam, across, (min(room[0], MARGIN), min(room[1], MARGIN)), strength
        )
