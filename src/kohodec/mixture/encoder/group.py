"""Encoding one group of a tile's bands: from settings to a preamble and a stream."""

import functools
import math

import numpy as np

from kohodec.mixture.canvas import Box, Canvas, window
from kohodec.mixture.colour import MATRIX_BITS, RUN, shift_for, split_bands
from kohodec.mixture.encoder import tuning
from kohodec.mixture.encoder.efforts import Effort
from kohodec.mixture.encoder.memory import NODE, search_memory
from kohodec.mixture.encoder.planes import encode_planes
from kohodec.mixture.network import Network
from kohodec.mixture.preamble import VIDEO_MATRIX, Preamble
from kohodec.mixture.quality import TRELLIS_SHARE
from kohodec.mixture.steps import MAX_STEP, MIN_STEP
from kohodec.mixture.workspace import tile_memory

BIT_WORTH = 0.32  # The squared error, in steps, that is worth one bit.
_NO_JOURNAL = np.empty(0, NODE)


@functools.lru_cache(maxsize=8)
def _analysis(matrix: tuple[int, ...], shift: int, bands: int) -> np.ndarray:
    """Return the matrix from bands to planes."""
    synthesis = np.reshape(matrix, (3, 3)) / (1 << MATRIX_BITS) if bands == 3 else np.eye(3)
    return (np.linalg.inv(synthesis) * 2.0**shift).astype(np.float32)


def encode_group(
    canvas: Canvas,
    box: Box,
    peak: int,
    step: float,
    tune: str,
    effort: Effort,
    network: Network,
    journal: np.ndarray = _NO_JOURNAL,
) -> tuple[Preamble, bytes]:
    """Code a box of a canvas of 1 or 3 bands. This thread's tile is left holding the result."""
    shape = height, width, bands = box[2], box[3], canvas.shape[2]
    if width < RUN:
        canvas = window(canvas, box).take(np.arange(RUN), axis=1, mode="clip")
        box = (0, 0, height, RUN)
    canvas = canvas.view()
    canvas.flags.writeable = False  # So that the kernels are compiled for one kind of array.

    searches, tiles, shift = search_memory.get(), tile_memory.get(), shift_for(peak)
    search, visual = searches[0], tune == "visual"
    matrix = tuning.principal_matrix(canvas, box) if bands == 3 and not visual else VIDEO_MATRIX
    split_bands(canvas, box, peak + 1 >> 1, _analysis(matrix, shift, bands), search["sources"])
    if visual:
        # A lone band should look as it would as the luma of three, whose plane is larger.
        scale = math.sqrt(bands / 3)
        step, unit = step * scale, max(peak, 1) / 255 * 2.0**shift * scale
        indices = tuning.masked_step_indices(search["sources"][0], height, width, unit)
        tiles[0]["step_indices"][: indices.shape[0], : indices.shape[1]] = indices

    wanted = min(max(step * TRELLIS_SHARE * 2.0**shift, MIN_STEP), MAX_STEP)
    preamble = Preamble(round(wanted), visual, shift, matrix)
    # What rounding the step loses goes into the price of bits, so that size varies smoothly.
    search["error_weight"] = (preamble.step / wanted) ** 4 / BIT_WORTH
    search["shortlist"], search["guess_margin"], search["trellis_margin"] = effort[:3]
    search["split_gain"] = math.log2(effort.split_gain) if effort.split_gain else -math.inf
    start = encode_planes(
        searches,
        network.weights_for(visual),
        network.aids(visual),
        tiles,
        shape,
        preamble.step,
        visual,
        journal,
    )
    return preamble, preamble.pack() + search["stream"][start:].tobytes()
