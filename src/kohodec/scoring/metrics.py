"""Peak signal-to-noise ratios, in dB. Identical pictures score infinity."""

import math

import numpy as np

from kohodec.scoring.codec import Pixels


def band_errors(original: Pixels, decoded: Pixels) -> list[float]:
    """The mean squared error of each band of two (H, W) or (H, W, C) pictures."""
    if original.shape != decoded.shape:
        raise ValueError(f"cannot score shape {decoded.shape} against {original.shape}")
    bands = np.moveaxis(np.atleast_3d(original), 2, 0), np.moveaxis(np.atleast_3d(decoded), 2, 0)
    return [
        float(np.square(np.subtract(ours, theirs, dtype=np.float64)).mean())
        for ours, theirs in zip(*bands, strict=True)
    ]


def decibels(squared_error: float, peak: float = 255) -> float:
    return 10 * math.log10(peak**2 / squared_error) if squared_error else math.inf


def psnr(original: Pixels, decoded: Pixels, peak: float = 255) -> float:
    """PSNR over all samples together."""
    return decibels(float(np.mean(band_errors(original, decoded))), peak)


def band_psnr(original: Pixels, decoded: Pixels, peak: float = 255) -> list[float]:
    """PSNR of each band by itself."""
    return [decibels(error, peak) for error in band_errors(original, decoded)]
