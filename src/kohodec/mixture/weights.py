"""What a network holds, as the kernels see it.

A *layer* is the set of neurons that compete for blocks of one level, in first planes or in later
ones. Neurons are numbered from 1 through all layers, small ones first; 0 stands for none.
"""

import numpy as np

from kohodec.entropy.shortcuts import SHORTCUT
from kohodec.mixture.geometry import LARGE_INPUTS, LEVELS, SMALL_INPUTS
from kohodec.native.records import copy_records, record_type

# By level, for first planes and then for later planes.
LAYER_SIZES = np.array([32, 32, 32, 12, 4, 16, 12, 12, 12, 4])
LAYERS = len(LAYER_SIZES)
MAX_COMPETITORS = 32
_IS_SMALL = np.arange(LAYERS) % LEVELS == 0
_IN_ORDER = np.argsort(~_IS_SMALL, kind="stable")
FIRST_NEURON = (1 + np.cumsum(LAYER_SIZES[_IN_ORDER]) - LAYER_SIZES[_IN_ORDER])[_IN_ORDER.argsort()]
SMALL_NEURONS = int(LAYER_SIZES[_IS_SMALL].sum())
LARGE_NEURONS = int(LAYER_SIZES[~_IS_SMALL].sum())
FIRST_LARGE = 1 + SMALL_NEURONS
NEURON_NUMBERS = FIRST_LARGE + LARGE_NEURONS

SMALL_BORDER = 32  # How many border values a predictor reads.
LARGE_BORDER = 48
WEIGHT_BITS = 14  # Fractional bits of predictors and axes.
SCALE_BITS = 6  # Of visual scales.
SPREAD_BITS = 9  # Of spreads and couplings.
LOGIT_BITS = 8  # Of the base-2 logits of winners.

ACTIVITIES = 16
SPLIT_SITUATIONS = 9
SPREAD_CLASSES = 44
COUNT_SYMBOLS = 16
MULTIPLE_SYMBOLS = 32
EVEN_QUANTISER, ODD_QUANTISER, LAST_MULTIPLE = range(3)  # The roles that a multiple's table has.
LEFT, ABOVE, GUIDE = range(3)  # The neighbours whose winners hint at a block's.

# A neuron has a smoothing filter for each place in its block, by the distances to the edges.
EDGE_DISTANCES = 5  # First, second, inner, last but one, last.
FILTER_TAPS = 16
FILTER_BITS = 8  # Fractional bits of its weights.
TAP_BITS = 6  # Of its taps, which are in steps.


def _neuron_type(inputs: int, border: int) -> np.dtype[np.void]:
    # A matrix is stored two rows at a time, interleaved, as `simd.dot_pairs` wants it.
    return record_type(
        spread=(np.uint16, (2, inputs)),  # At activity 0, and what each of its RISES adds.
        visual_scales=(np.uint8, (inputs,)),  # Of each axis, in a tile that is tuned for the eye.
        count_tables=(np.uint16, (ACTIVITIES, COUNT_SYMBOLS)),
        coupling=(np.uint8, (inputs, inputs)),  # How a multiple widens the earlier axes' spreads.
        predictor=(np.int16, (border // 2, 2 * inputs)),
        axes=(np.int16, (inputs // 2, 2 * inputs)),
    )


WEIGHTS = record_type(
    small=(_neuron_type(SMALL_INPUTS, SMALL_BORDER), (SMALL_NEURONS,)),
    large=(_neuron_type(LARGE_INPUTS, LARGE_BORDER), (LARGE_NEURONS,)),
    split_tables=(np.uint16, (LAYERS, ACTIVITIES, SPLIT_SITUATIONS, 2)),
    activity_logits=(np.int16, (LAYERS, ACTIVITIES, MAX_COMPETITORS)),
    neighbour_logits=(np.int16, (3, LEVELS, NEURON_NUMBERS, MAX_COMPETITORS)),
    multiple_tables=(np.uint16, (LAYERS, SPREAD_CLASSES, 3, MULTIPLE_SYMBOLS)),
    filters=(np.int8, (NEURON_NUMBERS, EDGE_DISTANCES**2, FILTER_TAPS)),
    shortcuts=(SHORTCUT, (LAYERS, SPREAD_CLASSES, 3)),  # Follow from the multiples' tables.
)


def pair_rows(matrices: np.ndarray) -> np.ndarray:
    """Turn `(..., rows, columns)` into the stored `(..., rows / 2, 2 * columns)`."""
    *batch, rows, columns = matrices.shape
    pairs = matrices.reshape(*batch, rows // 2, 2, columns).swapaxes(-1, -2)
    return pairs.reshape(*batch, rows // 2, 2 * columns)


def unpair_rows(stored: np.ndarray) -> np.ndarray:
    """Undo `pair_rows`."""
    *batch, pairs, width = stored.shape
    rows = stored.reshape(*batch, pairs, width // 2, 2).swapaxes(-1, -2)
    return rows.reshape(*batch, 2 * pairs, width // 2)


def scale_axes(weights: np.ndarray) -> np.ndarray:
    """Return a copy of the weights, with each axis stretched by its visual scale."""
    scaled = copy_records(weights)
    for size in ("small", "large"):
        neurons = scaled[size][0]
        scales = neurons["visual_scales"].reshape(len(neurons), -1, 2)
        products = neurons["axes"] * np.tile(scales, 2 * scales.shape[1]).astype(np.int32)
        neurons["axes"] = np.clip(products + (1 << SCALE_BITS - 1) >> SCALE_BITS, -0x7FFF, 0x7FFF)
    return scaled
