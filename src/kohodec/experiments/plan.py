"""What a run measures on, and how thoroughly."""

import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from kohodec.errors import InputError
from kohodec.samples import astronaut

LEAST_SIDE = 64


class Effort(NamedTuple):
    side: int  # Larger pictures are cropped to this, about their centre.
    trials: int  # The least number of trials on pictures.
    searches: int  # Seeds for each optimiser on each test function.
    evaluations: int  # The budget of each such search.
    codebooks: int  # Codebooks that one evolution may score.
    epochs: int  # Of gradient descent on the surface; pictures get a fifth as many.
    timing: float  # Seconds for which a timed call is repeated.


FULL = Effort(
    512, trials=5, searches=50, evaluations=50_000, codebooks=4000, epochs=200, timing=0.1
)
QUICK = Effort(
    192, trials=3, searches=5, evaluations=30_000, codebooks=1500, epochs=35, timing=0.05
)


class Trial(NamedTuple):
    pixels: np.ndarray
    seed: int


@dataclass(frozen=True)
class Plan:
    pictures: dict[str, np.ndarray]
    effort: Effort
    seed: int

    @property
    def trials(self) -> list[Trial]:
        """Every picture equally often, each time with another seed."""
        pictures = list(self.pictures.values())
        pictures *= -(-self.effort.trials // len(pictures))
        return [Trial(pixels, self.seed + number) for number, pixels in enumerate(pictures)]

    def seeds(self, count: int) -> range:
        return range(self.seed, self.seed + count)

    def seconds(self, work: Callable[[], object]) -> float:
        """Give the processor time of one warm call."""
        work()
        start, calls = time.process_time(), 0
        while (spent := time.process_time() - start) < self.effort.timing:
            work()
            calls += 1
        return spent / max(calls, 1)

    def to_json(self) -> dict[str, Any]:
        shapes = {name: pixels.shape for name, pixels in self.pictures.items()}
        return self.effort._asdict() | {
            "pictures": shapes,
            "trials": len(self.trials),
            "seed": self.seed,
        }


def make_plan(pictures: Mapping[str, np.ndarray] | None, quick: bool, seed: int) -> Plan:
    if not isinstance(seed, Integral) or not 0 <= seed < 2**31:
        raise InputError(f"seed must be a whole number from 0 to {2**31 - 1}, not {seed!r}")
    effort = QUICK if quick else FULL
    named = pictures or {"astronaut": astronaut()}
    crops = {
        str(name): centre(_checked(name, pixels), effort.side) for name, pixels in named.items()
    }
    return Plan(crops, effort, int(seed))


def _checked(name: str, picture: ArrayLike) -> np.ndarray:
    pixels = np.asarray(picture)
    if pixels.dtype != np.uint8 or pixels.ndim < 2 or pixels.shape[2:] not in ((), (1,), (3,)):
        raise InputError(
            f"{name}: the experiments take 8-bit grey or RGB pictures, "
            f"not {pixels.dtype} of shape {pixels.shape}"
        )
    if min(pixels.shape[:2]) < LEAST_SIDE:
        raise InputError(f"{name}: the experiments need at least {LEAST_SIDE} pixels on each side")
    return pixels.squeeze()


def centre(pixels: np.ndarray, side: int) -> np.ndarray:
    """Crop to at most `side` each way, and to whole 16x16 blocks."""
    height, width = (min(side, length // 16 * 16) for length in pixels.shape[:2])
    top, left = (pixels.shape[0] - height) // 2, (pixels.shape[1] - width) // 2
    return pixels[top : top + height, left : left + width].copy()


def gather(measurements: Iterable[Mapping[str, float]]) -> dict[str, np.ndarray]:
    """Turn one set of named numbers for each trial into one array of samples for each name."""
    rows = list(measurements)
    return {name: np.array([row[name] for row in rows], np.float64) for name in rows[0]}
