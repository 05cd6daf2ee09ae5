"""From the canvases that tiles fill to samples: the last step of decoding, and of measuring."""

from collections.abc import Mapping, Sequence

import numpy as np

from kohodec.coding.grid import Box
from kohodec.coding.layout import Layout
from kohodec.coding.survey import strips
from kohodec.mixture.seams import mend_seam
from kohodec.native.threads import run_parallel


def new_canvases(layout: Layout, window: Box) -> list[np.ndarray]:
    return [
        np.empty((window.height, window.width, bands), dtype) for bands, _, dtype in layout.planes
    ]


def mend_seams(
    layout: Layout, canvas: np.ndarray, window: Box, strengths: Mapping[int, int]
) -> None:
    """Deblock between mixture tiles, given their strengths by the numbers of their boxes."""
    for side, distance in ("left", 1), ("top", layout.columns):
        for number, strength in strengths.items():
            box = layout.boxes[number]
            if getattr(box, side) > 0 and number - distance in strengths:
                mend_seam(canvas, box.within(window).plain, side, strength)


def samples_of(
    layout: Layout, canvases: Sequence[np.ndarray], pixels: np.ndarray | None, threads: int | None
) -> np.ndarray:
    """Return the samples that canvases stand for, in `pixels` if that is given."""
    if layout.is_direct:
        if pixels is None:
            return np.ascontiguousarray(canvases[0])
        pixels[...] = canvases[0]
        return pixels
    if pixels is None:
        pixels = np.empty((*canvases[0].shape[:2], layout.shape[2]), layout.dtype)

    def paint(rows: slice) -> None:
        layout.paint([canvas[rows] for canvas in canvases], pixels[rows])

    run_parallel(paint, list(strips(pixels.shape)), threads)
    return pixels
