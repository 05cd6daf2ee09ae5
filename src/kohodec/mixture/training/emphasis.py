"""The steps that suit the eye: finer along an axis of broad shapes than along one of grain."""

import math

import numpy as np
from scipy.fft import dctn

from kohodec.mixture.geometry import CELL, UNITS
from kohodec.mixture.network import Network
from kohodec.mixture.training.layers import layers_of, read_matrix
from kohodec.mixture.weights import SCALE_BITS

_DETAIL_FREQUENCY = 1.3  # Of what reducing a block loses, relative to the highest that it keeps.


def _relative_step(frequency: np.ndarray | float) -> np.ndarray:
    """By cycles per pixel. The three constants are those that gave the best SSIMULACRA2."""
    return np.power((frequency + 0.03) / 0.18, 0.28)


def set_emphasis(network: Network) -> None:
    """Work out each axis's scale for the visual tuning from the frequencies that it holds."""
    for layer in layers_of(network):
        side, period = math.isqrt(layer.inputs), 2 * (CELL << layer.level)
        frequencies = np.hypot(*np.indices((side, side))) / period
        axes = read_matrix(layer.neurons["axes"]).reshape(-1, layer.inputs, side, side)
        spectra = dctn(axes, axes=(2, 3), norm="ortho") / _relative_step(frequencies)
        scales = np.square(spectra).sum(axis=(2, 3)) ** -0.5
        layer.neurons["visual_scales"] = np.rint(scales * (1 << SCALE_BITS))
        detail_step = _relative_step(_DETAIL_FREQUENCY * UNITS / period)
        network.hints["visual_detail_weights"][0, layer.number] = detail_step**-2
