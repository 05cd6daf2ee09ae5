"""What the search needs besides the weights: code lengths, transposed axes and the guessers."""

import numpy as np
from numpy.typing import NDArray

from kohodec.entropy.tables import code_lengths
from kohodec.mixture.encoder.memory import FEATURES, NEVER
from kohodec.mixture.geometry import LARGE_INPUTS, SMALL_INPUTS
from kohodec.mixture.syntax import COUNT_BITS, INDEX_BITS, INDEX_STARTS
from kohodec.mixture.weights import (
    ACTIVITIES,
    COUNT_SYMBOLS,
    EVEN_QUANTISER,
    LARGE_NEURONS,
    LAST_MULTIPLE,
    LAYERS,
    ODD_QUANTISER,
    SCALE_BITS,
    SMALL_NEURONS,
    SPLIT_SITUATIONS,
    SPREAD_CLASSES,
    WEIGHT_BITS,
    pair_rows,
    unpair_rows,
)
from kohodec.native.records import new_records, record_type

GUESS_BITS = 10  # Fractional bits of a guesser's weights.
FEATURE_BITS = 8  # Of its inputs, hidden values and outputs.
TRELLIS_SIZES = 64  # The trellis has tables for positions below this many steps.

# A network of one hidden layer. Its outputs are base-2 logits.
GUESSER = record_type(
    hidden=(np.int16, (FEATURES // 2, 2 * FEATURES)),
    hidden_bias=(np.int32, (FEATURES,)),
    output=(np.int16, (FEATURES // 2, 2 * FEATURES)),
    output_bias=(np.int32, (FEATURES,)),
)

# What training leaves for the encoder. It is in a network's file, but not in its hash.
HINTS = record_type(
    winner_guessers=(GUESSER, (LAYERS,)),
    split_guessers=(GUESSER, (LAYERS,)),
    small_prices=(np.float32, (SMALL_NEURONS, SMALL_INPUTS)),  # Rough bits of a multiple not 0.
    large_prices=(np.float32, (LARGE_NEURONS, LARGE_INPUTS)),
    visual_detail_weights=(np.float32, (LAYERS,)),
)


def _neuron_aids(inputs: int) -> np.dtype[np.void]:
    return record_type(
        prices=(np.float32, (inputs,)),
        count_bits=(np.float32, (ACTIVITIES, COUNT_SYMBOLS)),
        factors=(np.float32, (inputs,)),  # From the sums of the analysis to positions.
        # The axes transposed, with one bit fewer, so that no residual overflows a sum.
        analysis=(np.int16, (inputs // 2, 2 * inputs)),
    )


AIDS = record_type(
    small=(_neuron_aids(SMALL_INPUTS), (SMALL_NEURONS,)),
    large=(_neuron_aids(LARGE_INPUTS), (LARGE_NEURONS,)),
    hints=HINTS,
    detail_weights=(np.float32, (LAYERS,)),  # How much an error beyond the units counts.
    split_bits=(np.float32, (LAYERS, ACTIVITIES, SPLIT_SITUATIONS, 2)),
    option_bits=(np.float32, (LAYERS, SPREAD_CLASSES, TRELLIS_SIZES, 8)),
)


def _option_indices() -> NDArray[np.int64]:
    """For each whole size, the index of each parity in each quantiser that lies nearest."""
    size = np.arange(TRELLIS_SIZES)[:, None]
    below = (size + _OPTION_IS_ODD_QUANTISER) // 2
    indices = below + (below + _OPTION_PARITY) % 2
    indices[1, 1] = 0  # Between 1 and 2 steps, 0 is the better rival of 1 more often than 3 is.
    return indices


# The trellis weighs eight options for each axis: an even and an odd index in either quantiser,
# and either as the last multiple. Options 5 and 7 only fill the vector.
_OPTION_IS_ODD_QUANTISER = np.array([0, 1, 0, 1, 0, 0, 0, 0])
_OPTION_PARITY = np.array([0, 0, 1, 1, 0, 0, 1, 1])
_OPTION_ROLES = np.array([EVEN_QUANTISER, ODD_QUANTISER] * 2 + [LAST_MULTIPLE] * 4)
_OPTION_INDICES = _option_indices()
OPTION_MAGNITUDES = np.maximum(2 * _OPTION_INDICES - _OPTION_IS_ODD_QUANTISER, 0).astype(np.float32)


def _option_bits(multiple_tables: NDArray[np.uint16]) -> NDArray[np.float32]:
    classes = np.searchsorted(INDEX_STARTS, _OPTION_INDICES, "right") - 1
    bits = code_lengths(multiple_tables)[:, :, _OPTION_ROLES, 2 * classes] + INDEX_BITS[classes]
    impossible = (_OPTION_ROLES == LAST_MULTIPLE) & (_OPTION_INDICES == 0) | np.isin(
        range(8), (5, 7)
    )
    return np.where(impossible, NEVER, bits)


def prepare_aids(weights: np.void, hints: np.void, visual: bool) -> NDArray[np.void]:
    aids = new_records(AIDS)
    aids["hints"] = hints
    aids["detail_weights"] = hints["visual_detail_weights"] if visual else 1
    for size in ("small", "large"):
        neurons, given = aids[size][0], weights[size]
        neurons["prices"] = hints[f"{size}_prices"]
        neurons["count_bits"] = code_lengths(given["count_tables"]) + COUNT_BITS
        neurons["analysis"] = pair_rows(unpair_rows(given["axes"] + 1 >> 1).swapaxes(1, 2))
        scales = np.maximum(given["visual_scales"], 1) / (1 << SCALE_BITS) if visual else 1
        neurons["factors"] = 2.0 ** (1 - WEIGHT_BITS) / scales
    aids["split_bits"] = code_lengths(weights["split_tables"])
    aids["option_bits"] = _option_bits(weights["multiple_tables"])
    return aids
