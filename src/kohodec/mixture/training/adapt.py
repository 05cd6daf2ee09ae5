"""Adapting a network to a collection of pictures."""

from collections.abc import Callable, Sequence

import numpy as np

from kohodec.mixture.canvas import Canvas
from kohodec.mixture.network import Network
from kohodec.mixture.quality import step_for_quality
from kohodec.mixture.training.crops import CROP_SIDE, random_crop
from kohodec.mixture.training.lessons import Example
from kohodec.mixture.training.trainer import Round, Trainer

# Crops are counted as full-sized ones of three bands.
_ROUNDS = (
    [Round(crops=60, keep=0.0, moves=False)]
    + [Round(crops=100, keep=0.5, moves=True)] * 8
    + [Round(crops=120, keep=0.5, moves=False, guesser_steps=500, fits_filters=True)]
)
_STIFFNESS = 10.0
_QUALITIES = (15, 92)


def adapt(
    network: Network,
    pictures: Sequence[tuple[Canvas, int, str]],
    seed: int,
    threads: int,
    progress: Callable[[int, int], None] | None = None,
) -> Network:
    """Return a copy of `network` trained on pictures, each `(pixels, peak, tune)`.

    Pixels are `(H, W, C)`, uint8 or uint16. `progress` gets the rounds done, and their number.
    """
    rng = np.random.default_rng(seed)
    trainer = Trainer(network, seed, _STIFFNESS, threads)
    for done, plan in enumerate(_ROUNDS, 1):
        examples: list[Example] = []
        samples = 0
        while samples < plan.crops * 3 * CROP_SIDE**2 and len(examples) < 30 * plan.crops:
            pixels, peak, tune = pictures[int(rng.integers(len(pictures)))]
            crop = np.ascontiguousarray(random_crop(pixels, rng))
            step = step_for_quality(rng.uniform(*_QUALITIES), peak, tune)
            examples.append(Example(crop, peak, step, tune))
            samples += crop.size
        trainer.learn(examples, plan)
        if progress:
            progress(done, len(_ROUNDS))
    return trainer.network
