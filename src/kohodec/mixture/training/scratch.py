"""The recipe of the built-in network."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from kohodec.mixture.canvas import Canvas
from kohodec.mixture.encoder.efforts import Effort
from kohodec.mixture.network import Network
from kohodec.mixture.quality import step_for_quality
from kohodec.mixture.training.crops import varied_crop
from kohodec.mixture.training.lessons import Example
from kohodec.mixture.training.start import untrained_network
from kohodec.mixture.training.trainer import Round, Trainer

# Every neuron still competes, but blocks that surely stay whole are not split.
_PRUNED = Effort(shortlist=32, guess_margin=1e3, trellis_margin=6.0, split_gain=0.03)
_SEEK = Round(crops=200, keep=0.3, moves=True, effort=_PRUNED)
_TEACH = Round(crops=200, keep=0.3, moves=True, guesser_steps=600)
_SETTLE = Round(crops=400, keep=0.7, moves=True, effort=_PRUNED)
_FINISH = Round(crops=600, keep=0.6, moves=False, guesser_steps=8000, fits_filters=True)

ROUNDS = (
    [Round(crops=60, keep=0.0, moves=False)] * 2
    + [_TEACH]
    + [_SEEK._replace(revives=True), _SEEK, _SEEK] * 16
    + [_TEACH]
    + [_SETTLE._replace(keep=0.4)] * 64
    + [_SETTLE] * 48
    + [_SETTLE._replace(keep=0.85)] * 28
    + [_FINISH._replace(keep=0.3), _FINISH, _FINISH._replace(keep=0.8)]
)


def _example(photos: Sequence[Canvas], rng: np.random.Generator) -> Example:
    """Most examples have a quality in common use; the rest keep both ends of the scale covered."""
    quality = rng.uniform(15, 92) if rng.random() < 0.85 else rng.uniform(0, 100)
    tune = str(rng.choice(["psnr", "visual"]))
    crop = varied_crop(photos[int(rng.integers(len(photos)))], rng)
    return Example(crop, 255, step_for_quality(quality, 255, tune), tune)


def train_from_scratch(
    photos: Sequence[Canvas],
    seed: int,
    watch: Callable[[Sequence[Round]], Iterable[Round]] = iter,
    rounds: Sequence[Round] = ROUNDS,
) -> Network:
    """Train on 8-bit RGB photos. `watch` wraps the rounds, as a progress bar does."""
    rng = np.random.default_rng(seed)
    trainer = Trainer(untrained_network(), seed, stiffness=0.0, threads=None)
    for plan in watch(rounds):
        trainer.learn([_example(photos, rng) for _ in range(plan.crops)], plan)
    return trainer.network
