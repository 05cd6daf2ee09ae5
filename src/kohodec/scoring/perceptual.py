"""SSIMULACRA2 of many decoded pictures against one original.

Every step is a function of the `ssimulacra2` package, and the scores are those of its
`compute_ssimulacra2`. Only the order of work differs: the original's side is computed once, planes
are handled one at a time, and maps whose weights are all zero are left out.
"""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from kohodec.extras import require
from kohodec.scoring.codec import Pixels

steps = require("ssimulacra2.ssimulacra2", extra="dev")

_LINEAR_LIGHT = steps.srgb_to_linear(np.arange(256))
_SMALLEST_SIDE = 8


class _Plane:
    """One of X, Y and B at one scale, shaped (W, H, 1), with its local statistics."""

    def __init__(self, values: Pixels) -> None:
        self.values = np.ascontiguousarray(values)

    @cached_property
    def mean(self) -> Pixels:
        return steps.blur_image(self.values)

    @cached_property
    def mean_square(self) -> Pixels:
        return steps.blur_image(self.values * self.values)


def _pyramid(pixels: Pixels) -> Iterator[list[_Plane]]:
    rgb = np.broadcast_to(np.atleast_3d(pixels), (*pixels.shape[:2], 3))
    # The package works on the transpose, which this layout makes contiguous band by band.
    linear = _LINEAR_LIGHT[np.ascontiguousarray(rgb.T)].T
    for _ in range(steps.kNumScales):
        if min(linear.shape[:2]) < _SMALLEST_SIDE:
            return
        xyb = steps.make_positive_xyb(steps.linear_rgb_to_xyb(linear))
        yield [_Plane(xyb[:, :, band, None]) for band in range(3)]
        linear = np.asfortranarray(steps.downsample(linear, 2, 2))


def _structure_errors(original: _Plane, decoded: _Plane) -> Pixels:
    product = steps.blur_image(original.values * decoded.values)
    return steps.ssim_map(
        original.mean, decoded.mean, original.mean_square, decoded.mean_square, product
    )[:2]


def _edge_errors(original: _Plane, decoded: _Plane) -> Pixels:
    return steps.edge_diff_map(original.values, original.mean, decoded.values, decoded.mean)[:4]


class Ssimulacra2:
    """Call it with a decoded 8-bit grey or RGB picture to get its score; 100 is a perfect copy."""

    def __init__(self, original: Pixels) -> None:
        self._scales = list(_pyramid(original))
        # By band, scale, norm, and kind of error: structure, added edges, lost edges.
        shape = (3, len(self._scales), 2, 3)
        self._weights = steps.weights[: np.prod(shape)].reshape(shape)

    def __call__(self, decoded: Pixels) -> float:
        total = steps.Msssim()
        for scale, planes in enumerate(_pyramid(decoded)):
            errors = steps.MsssimScale()
            for band, pair in enumerate(zip(self._scales[scale], planes, strict=True)):
                weights = self._weights[band, scale]
                if weights[:, 0].any():
                    errors.avg_ssim[2 * band : 2 * band + 2] = _structure_errors(*pair)
                if weights[:, 1:].any():
                    errors.avg_edgediff[4 * band : 4 * band + 4] = _edge_errors(*pair)
            total.scales.append(errors)
        return float(total.score())
