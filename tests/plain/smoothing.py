"""The smoothing of a mixture tile's plane, from docs/format/mixture.md."""

import numpy as np

from plain.notation import clip, i16, limit

OFFSETS = ((0, 1), (1, 0), (0, 2), (2, 0))


def smooth(plane):
    smoothed, padded = plane.samples.copy(), np.pad(plane.samples, 2, "edge")
    for y in range(0, plane.height, 4):
        for x in range(0, plane.width, 4):
            record, step = plane.at(y, x), plane.steps[y // 32, x // 32]
            side = 4 << record.level
            if not {y % side, x % side} & {0, side - 4}:
                continue
            nearness = np.array([0, 1, *[2] * (side - 4), 3, 4])
            row, column = nearness[y % side :][:4, None], nearness[x % side :][:4]
            weights = plane.network["filters"][record.neuron, 5 * row + column]
            scaled = padded[y : y + 8, x : x + 8] * min(2**20 // step, 32767) >> 14
            total = i16(sum(terms(scaled, weights)))
            smoothed[y : y + 4, x : x + 4] += (total * min(8 * step, 32767) >> 16) + 1 >> 1
    return smoothed


def terms(patch, weights):
    """For the cell amid an 8 by 8 patch, yield each neighbour's two terms together."""
    for o, (down, across) in enumerate(OFFSETS):
        for behind, way in enumerate((1, -1)):
            i, j = 2 + way * down, 2 + way * across
            difference = patch[i : i + 4, j : j + 4] - patch[2:6, 2:6]
            tight, loose = weights[..., 4 * o + behind], weights[..., 4 * o + 2 + behind]
            yield limit(difference, 26) * tight + clip(difference, -128, 127) * limit(loose, 64)
