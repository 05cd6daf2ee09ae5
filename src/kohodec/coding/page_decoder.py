"""Decodes a page, or those of its tiles that a region needs."""

import math

import numpy as np

from kohodec.coding.assembly import mend_seams, new_canvases, samples_of
from kohodec.coding.grid import Box
from kohodec.coding.layout import Layout
from kohodec.container.fields import damaged
from kohodec.container.pages import Mode, StoredPage
from kohodec.errors import FormatError
from kohodec.exact import tile as exact
from kohodec.graphics import tile as graphics
from kohodec.mixture import tile as mixture
from kohodec.mixture.network import Network
from kohodec.mixture.seams import MARGIN
from kohodec.native.threads import run_parallel

MAX_SAMPLES = 1 << 30

# A top seam is mended from pixels that a left seam has changed, so the two reaches add up.
_SEAM_REACH = 2 * MARGIN


def check_samples(shape: tuple[int, ...], max_samples: int) -> None:
    if math.prod(shape) > max_samples:
        raise FormatError(
            f"decoding needs an array of shape {shape}, which is over the limit of "
            f"{max_samples:,} samples; decode a page or a region, or raise max_samples"
        )


def decode_page(
    page: StoredPage,
    layout: Layout,
    network: Network | None,
    threads: int | None,
    pixels: np.ndarray | None = None,
) -> np.ndarray:
    """Return a whole page as `(height, width, bands)`, in `pixels` if that is given."""
    if layout.is_direct and (pixels is None or pixels.flags.c_contiguous):
        pixels = np.empty(layout.shape, layout.dtype) if pixels is None else pixels
        if len(layout.boxes) == 1:
            _decode_tile(page, 0, pixels, layout.whole.plain, layout.planes[0].peak, network)
        else:
            _decode_boxes(page, layout, range(len(layout.boxes)), [pixels], network, threads)
        return pixels
    canvases = new_canvases(layout, layout.whole)
    _decode_boxes(page, layout, range(len(layout.boxes)), canvases, network, threads)
    return samples_of(layout, canvases, pixels, threads)


def decode_region(
    page: StoredPage,
    layout: Layout,
    region: Box,
    network: Network | None,
    threads: int | None,
    max_samples: int,
) -> np.ndarray:
    """Return exactly the samples that `region` of the whole page has."""
    reach = _SEAM_REACH if Mode.MIXTURE in page.modes else 0
    numbers = [number for number, box in enumerate(layout.boxes) if box.is_near(region, reach)]
    window = layout.boxes[numbers[0]].through(layout.boxes[numbers[-1]])
    check_samples((window.height, window.width, layout.shape[2]), max(max_samples, MAX_SAMPLES))
    canvases = new_canvases(layout, window)
    _decode_boxes(page, layout, numbers, canvases, network, threads)
    crops = [canvas[region.within(window).slices] for canvas in canvases]
    pixels = np.empty((region.height, region.width, layout.shape[2]), layout.dtype)
    return samples_of(layout, crops, pixels, threads)


def _decode_boxes(
    page: StoredPage,
    layout: Layout,
    numbers: range | list[int],
    canvases: list[np.ndarray],
    network: Network | None,
    threads: int | None,
) -> None:
    """Fill canvases, whose corner is that of the first box, with a rectangle of boxes."""
    corner = layout.boxes[numbers[0]]
    strengths: dict[int, int] = {}

    def decode_box(number: int) -> None:
        box = layout.boxes[number].within(corner).plain
        for depth, (plane, canvas) in enumerate(zip(layout.planes, canvases, strict=True)):
            position = number * len(canvases) + depth
            # Only the first plane may be lossy, which keeps seams to one canvas.
            strength = _decode_tile(
                page, position, canvas, box, plane.peak, None if depth else network
            )
            if strength is not None:
                strengths[number] = strength

    run_parallel(decode_box, numbers, threads)
    mend_seams(layout, canvases[0], corner, strengths)


def _decode_tile(
    page: StoredPage,
    position: int,
    canvas: np.ndarray,
    box: tuple[int, int, int, int],
    peak: int,
    network: Network | None,
) -> int | None:
    """Decode a tile by its mode, and return its seam strength if it has seams."""
    mode, data = page.modes[position], page.tile_data(position)
    if mode == Mode.MIXTURE and network is not None:
        return mixture.decode_tile(data, canvas, box, peak, network)
    if mode == Mode.EXACT:
        exact.decode_tile(data, canvas, box, peak)
        return None
    if mode == Mode.GRAPHIC and network is not None:
        graphics.decode_tile(data, canvas, box, peak, network)
        return None
    raise damaged("a tile's mode does not fit its place")
