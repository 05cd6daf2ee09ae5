"""Blocks coded as a hidden layer's activations, and the output layer that decodes them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kohodec.native import simd
from kohodec.native.bits import as_int
from kohodec.native.jit import inline, kernel

WEIGHT_BITS = 8  # Binary places of the output layer.
_LANES = 64


class Hidden(NamedTuple):
    """A block is `offsets + sum((activations - zeros) * weights)`, in fixed point."""

    block: int
    weights: NDArray[np.int16]  # (neurons, block * block)
    offsets: NDArray[np.uint16]  # (block * block,)
    zeros: NDArray[np.uint8]  # (neurons,)
    activations: NDArray[np.uint8]  # (neurons, blocks), by plane, row and column.


@inline
def _rebuild(code: Hidden, block: int, values: NDArray[np.uint8]) -> None:
    """Run the output layer for one block. With at most 256 neurons, no sum passes 31 bits."""
    for k in range(0, values.size, _LANES):
        sums = simd.convert(simd.load(code.offsets, k, _LANES), np.int32) + (1 << WEIGHT_BITS - 1)
        for neuron in range(len(code.weights)):
            activation = as_int(code.activations[neuron, block]) - as_int(code.zeros[neuron])
            sums += (
                simd.convert(simd.load(code.weights, (neuron, k), _LANES), np.int32) * activation
            )
        pixels = simd.minimum(simd.maximum(sums >> WEIGHT_BITS, 0), 255)
        simd.store(values, k, simd.convert(pixels, np.uint8))


@kernel
def _run_outputs(code: Hidden, values: NDArray[np.uint8], out: NDArray[np.uint8]) -> None:
    height, width, planes = out.shape
    side = code.block
    rows, columns = (height + side - 1) // side, (width + side - 1) // side
    for place in range(rows * columns):
        top, left = place // columns * side, place % columns * side
        for plane in range(planes):
            _rebuild(code, plane * rows * columns + place, values)
            for y in range(min(side, height - top)):
                line, source = out[top + y, left:, plane], values[y * side :]
                for x in range(min(side, width - left)):
                    line[x] = source[x]


def run_outputs(code: Hidden, shape: tuple[int, ...]) -> NDArray[np.uint8]:
    """Return the `(H, W, C)` pixels. `code` must have activations for each of their blocks."""
    room = 0, -code.offsets.size % _LANES
    code = code._replace(
        weights=np.pad(code.weights, ((0, 0), room)), offsets=np.pad(code.offsets, room)
    )
    out = np.empty(shape, np.uint8)
    _run_outputs(code, np.empty(code.offsets.size, np.uint8), out)
    return out
