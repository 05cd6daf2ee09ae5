"""Graphic tiles, from docs/format/graphics.md."""

from itertools import pairwise, product

import numpy as np

from plain import exact, mixture, patterns


def decode_tile(data, shape, peak, network):
    flagged, data = exact.block_flags(data, shape[:2])
    photo, strengths = np.zeros(shape, np.int64), []
    for rows, columns in boxes(flagged):
        part, data = exact.part(data)
        box = photo[rows.start : rows.stop, columns.start : columns.stop]
        box[...], strength = mixture.decode_tile(part, box.shape, peak, network)
        strengths.append((rows, columns, strength))
    for rows, columns, strength in strengths:
        for y, x in product(rows[::16], columns[:1]):
            if x and flagged[y, x] and flagged[y, x - 1]:
                mixture.mend_left_seam(photo[y : y + 16], x, strength)
    for rows, columns, strength in strengths:
        for y, x in product(rows[:1], columns[::16]):
            if y and flagged[y, x] and flagged[y - 1, x]:
                mixture.mend_top_seam(photo[:, x : x + 16], y, strength)
    order = exact.band_order(shape[2])
    given = np.moveaxis(photo[..., order], -1, 0)
    planes = patterns.Patterns(data, given.shape, peak, flagged, given).planes()
    return np.moveaxis(planes, 0, -1)[..., np.argsort(order)]


def boxes(flagged):
    """Yield the rows and the columns of each box, given a flag for each pixel."""
    cuts = []
    for side in flagged.shape:
        n = -(-side // 16)
        cuts.append([0, *(16 * start for start in range(32, n - 16 + 1, 32)), side])
    for (top, bottom), (left, right) in product(*map(pairwise, cuts)):
        y, x = np.nonzero(flagged[top:bottom, left:right])
        if y.size:
            yield range(top + y.min(), top + y.max() + 1), range(left + x.min(), left + x.max() + 1)
