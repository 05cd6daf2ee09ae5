"""Blocks coded as a hidden layer's activations, and the output layer that decodes them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kohodec.native.jit import kernel

WEIGHT_BITS = 8  # Binary places of the output layer.


class Hidden(NamedTuple):
    """A block is `offsets + sum((activations - zeros) * weights)`, in fixed point."""

    block: int
    weights: NDArray[np.int16]  # (neurons, block * block)
    offsets: NDArray[np.uint16]  # (block * block,)
    zeros: NDArray[np.uint8]  # (neurons,)
    activations: NDArray[np.uint8]  # (neurons, blocks), by plane, row and column.


@kernel
def _run_outputs(code: Hidden, sums: NDArray[np.int32], out: NDArray[np.uint8]) -> None:
    """With at most 256 neurons, no sum passes 31 bits."""
    height, width, planes = out.shape
    side = code.block
    rows, columns = (height + side - 1) // side, (width + side - 1) // side
    for place in range(rows * columns):
        top, left = place // columns * side, place % columns * side
        visible = min(side, height - top) * side
        for plane in range(planes):
            for k in range(visible):
                sums[k] = code.offsets[k] + (1 << WEIGHT_BITS - 1)
            for neuron, weights in enumerate(code.weights):
                level = code.activations[neuron, plane * rows * columns + place]
                activation = np.int32(np.int64(level) - np.int64(code.zeros[neuron]))
                for k in range(visible):
                    sums[k] += np.int32(activation * weights[k])
            for y in range(visible // side):
                line, values = out[top + y, left : left + side], sums[y * side :]
                for x in range(len(line)):
                    line[x, plane] = min(max(values[x] >> WEIGHT_BITS, 0), 255)


def run_outputs(code: Hidden, shape: tuple[int, ...]) -> NDArray[np.uint8]:
    """Return the `(H, W, C)` pixels. `code` must have activations for each of their blocks."""
    out = np.empty(shape, np.uint8)
    _run_outputs(code, np.empty(code.block**2, np.int32), out)
    return out
