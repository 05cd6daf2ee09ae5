"""Fresh crops for each round, so that no two rounds see the same blocks."""

import numpy as np
from PIL import Image

from kohodec.mixture.canvas import Canvas

CROP_SIDE = 256


def random_crop(pixels: Canvas, rng: np.random.Generator, side: int = CROP_SIDE) -> Canvas:
    top, left = (rng.integers(max(length - side, 0) + 1) for length in pixels.shape[:2])
    return pixels[top : top + side, left : left + side]


def varied_crop(photo: Canvas, rng: np.random.Generator) -> Canvas:
    """Crop an 8-bit photo at one of many scales, in any of the eight orientations."""
    scale = 1.0 if rng.random() < 0.5 else 2 ** rng.uniform(-0.6, 1.0)
    crop = random_crop(photo, rng, round(CROP_SIDE / scale))
    if scale != 1:
        size = [min(round(length * scale), CROP_SIDE) for length in crop.shape[1::-1]]
        crop = np.asarray(Image.fromarray(crop).resize(size, Image.Resampling.LANCZOS))
    if rng.random() < 0.2:  # Photos that were scaled down have lost the grain that most have.
        grain = rng.standard_normal((*crop.shape[:2], 1)) + 0.5 * rng.standard_normal(crop.shape)
        crop = np.clip(np.rint(crop + rng.uniform(0.5, 3) * grain), 0, 255).astype(np.uint8)
    return np.ascontiguousarray(np.rot90(crop[:: rng.choice([1, -1])], int(rng.integers(4))))
