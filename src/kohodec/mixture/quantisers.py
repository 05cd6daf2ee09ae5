"""Trellis-coded quantisation: two quantisers take turns, steered by the parity of each index.

The even quantiser reaches 0, 2, 4, ... steps and the odd one 0, 1, 3, 5, ... Together they are
twice as fine as either, at the price in bits of one, if the encoder chooses its path well.
"""

import numpy as np

from kohodec.native.jit import inline

STATES = 8  # Odd states use the odd quantiser. A block starts in state 0, at its last axis.
NEXT_STATE = np.array([[0, 2], [7, 5], [1, 3], [6, 4], [2, 0], [5, 7], [3, 1], [4, 6]])


def pack_nibbles(values: np.ndarray) -> int:
    """Pack 16 numbers below 8 into one, for a look-up that needs no memory."""
    return sum(int(value) << 4 * place for place, value in enumerate(values.ravel()))


_NEXT_STATE = pack_nibbles(NEXT_STATE)


@inline
def next_state(state: int, index: int) -> int:
    return _NEXT_STATE >> 8 * state + 4 * (index & 1) & 7


@inline
def magnitude_of(index: int, state: int) -> int:
    """Return the absolute multiple of the step that an index stands for."""
    return max(2 * index - (state & 1), 0)


@inline
def index_of(multiple: int) -> int:
    return abs(multiple) + 1 >> 1
