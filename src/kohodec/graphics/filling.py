"""Replaces samples that will never show, under full transparency or an overlay, with cheap ones.

The new samples continue their visible neighbours smoothly. So they cost few bits, and neither the
coder's blocks nor a viewer's resampling can drag a foreign colour into the visible edge.
"""

import numpy as np

from kohodec.native.bits import as_int
from kohodec.native.jit import kernel


def fill_hidden(canvas: np.ndarray, hidden: np.ndarray) -> None:
    """Fill `(height, width, bands)` where `hidden`, which has as many bands or one, is true."""
    if not hidden.any():
        return
    if hidden.shape[2] > 1:
        for band in range(canvas.shape[2]):
            fill_hidden(canvas[..., band : band + 1], hidden[..., band : band + 1])
        return
    # A pyramid of the means of visible samples; each level then fills the gaps of the one below.
    levels = [(canvas.astype(np.uint16), np.ascontiguousarray(hidden[..., 0]))]
    while levels[-1][1].size > 1 and levels[-1][1].any():
        height, width = ((side + 1) // 2 for side in levels[-1][1].shape)
        level = (
            np.empty((height, width, canvas.shape[2]), np.uint16),
            np.empty((height, width), bool),
        )
        _halve(*levels[-1], *level)
        levels.append(level)
    if len(levels) == 1:
        levels[0][0].fill(0)
    for fine, coarse in zip(levels[-2::-1], levels[::-1], strict=False):
        _fill_gaps(*fine, coarse[0])
    canvas[...] = levels[0][0]


@kernel
def _halve(fine: np.ndarray, gaps: np.ndarray, coarse: np.ndarray, coarse_gaps: np.ndarray) -> None:
    for y in range(coarse.shape[0]):
        top, bottom = 2 * y, min(2 * y + 1, fine.shape[0] - 1)
        for x in range(coarse.shape[1]):
            left, right = 2 * x, min(2 * x + 1, fine.shape[1] - 1)
            a, b = 1 - as_int(gaps[top, left]), 1 - as_int(gaps[top, right])
            c, d = 1 - as_int(gaps[bottom, left]), 1 - as_int(gaps[bottom, right])
            count = a + b + c + d
            coarse_gaps[y, x] = count == 0
            share = np.float32(1 / max(count, 1))
            for band in range(coarse.shape[2]):
                total = a * fine[top, left, band] + b * fine[top, right, band]
                total += c * fine[bottom, left, band] + d * fine[bottom, right, band]
                coarse[y, x, band] = np.float32(total) * share + np.float32(0.5)


@kernel
def _fill_gaps(fine: np.ndarray, gaps: np.ndarray, coarse: np.ndarray) -> None:
    """Interpolate bilinearly: a fine sample lies a quarter of the way to a second coarse one."""
    for y in range(fine.shape[0]):
        near_y = y >> 1
        far_y = min(max(near_y + 2 * (y & 1) - 1, 0), coarse.shape[0] - 1)
        for x in range(fine.shape[1]):
            if gaps[y, x]:
                near_x = x >> 1
                far_x = min(max(near_x + 2 * (x & 1) - 1, 0), coarse.shape[1] - 1)
                for band in range(fine.shape[2]):
                    near = 3 * as_int(coarse[near_y, near_x, band]) + coarse[near_y, far_x, band]
                    far = 3 * as_int(coarse[far_y, near_x, band]) + coarse[far_y, far_x, band]
                    fine[y, x, band] = (3 * near + far + 8) >> 4
