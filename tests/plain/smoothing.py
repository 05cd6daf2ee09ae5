"""The smoothing of a mixture tile's plane, from docs/format/mixture.md."""

import numpy as np

from plain.notation import i16, limit

OFFSETS = ((0, 1), (1, 0), (1, 1), (1, -1), (0, 2), (2, 0))


def smooth(plane):
    smoothed, padded = plane.samples.copy(), np.pad(plane.samples, 2, "edge")
    filters = plane.network["filters"][1 if plane.guide else 0]
    for y in range(0, plane.height, 4):
        for x in range(0, plane.width, 4):
            level, step = plane.at(y, x).level, plane.steps[y // 32, x // 32]
            side = 4 << level
            if not {y % side, x % side} & {0, side - 4}:
                continue
            ahead, behind = differences(padded[y : y + 8, x : x + 8])
            nearness = np.array([0, 1, *[2] * (side - 4), 3, 4])
            row, column = nearness[y % side :][:4, None], nearness[x % side :][:4]
            weights = filters[texture(ahead + behind, step), 25 * min(level, 2) + 5 * row + column]
            bounds = 3 * step >> 2, 3 * step
            taps = np.stack([limit(d, bound) for bound in bounds for d in (ahead, behind)], axis=-1)
            cell = smoothed[y : y + 4, x : x + 4]
            cell[...] = i16(cell + (128 + (taps.reshape(4, 4, 24) * weights).sum(axis=-1) >> 8))
    return smoothed


def differences(patch):
    """For the cell amid an 8 by 8 patch, return `ahead` and `behind` by row, column and offset."""

    def moved(down, across):
        return patch[2 + down : 6 + down, 2 + across : 6 + across] - patch[2:6, 2:6]

    return (np.dstack([moved(way * i, way * j) for i, j in OFFSETS]) for way in (1, -1))


def texture(second_differences, step):
    r = abs(second_differences[1:3, :, :4]).sum(axis=(0, 1)).tolist()
    if 9 * min(r) >= 4 * max(r):
        direction = 0
    elif 10 * min(r[0], r[1]) <= 7 * min(r[2], r[3]):
        direction = 1 + (r[0] > r[1])
    else:
        direction = 3 + (r[2] > r[3])
    return direction + 5 * sum(r[0] + r[1] >= t * step for t in (2, 5, 10, 22, 55))
