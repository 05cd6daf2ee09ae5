"""Running codecs on a picture, and comparing the results over many pictures."""

import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal, TypeVar

import numpy as np
from numba.core import event

from kohodec.scoring.codec import Codec, Pixels
from kohodec.scoring.curves import mean_bd_ratio
from kohodec.scoring.metrics import band_errors, decibels

Result = TypeVar("Result")
Cost = Literal["size", "encode_seconds", "decode_seconds"]
Score = Literal["psnr", "look"]


@dataclass(frozen=True)
class Point:
    """One picture through one codec at one setting."""

    setting: Any
    size: int
    encode_seconds: float
    decode_seconds: float
    psnr: float
    band_errors: list[float]  # mean squared
    look: float | None  # the perceptual score, where one was asked for


Curves = dict[str, list[Point]]  # one picture's points, by the codec's name


@dataclass(frozen=True)
class Stopwatch:
    """Takes the best of several runs. Processor time is not disturbed by other programs."""

    encodes: int = 1
    decodes: int = 3
    clock: Callable[[], float] = time.process_time

    def best(self, work: Callable[[], Result], runs: int) -> tuple[Result, float]:
        with event.install_recorder("numba:compiler_lock") as compiling:
            # Earlier results are dropped at once, or each run would pay for fresh memory.
            seconds = [self._time(work)[1] for _ in range(runs - 1)]
            result, last = self._time(work)
        if compiling.buffer:  # This picture needed a kernel that no earlier one had loaded.
            result, last = self._time(work)
        # Some systems' clocks tick too slowly for a small picture, and ratios need a time above 0.
        return result, max(min([*seconds, last]), 1e-6)

    def _time(self, work: Callable[[], Result]) -> tuple[Result, float]:
        start = self.clock()
        return work(), self.clock() - start


def warm_up(codecs: Iterable[Codec], pixels: Pixels) -> None:
    """Keep imports and the loading of networks out of the timings."""
    for codec in codecs:
        codec.decode(codec.encode(pixels, codec.qualities[0]))


def measure(
    codec: Codec,
    pixels: Pixels,
    stopwatch: Stopwatch,
    look: Callable[[Pixels], float] | None = None,
) -> list[Point]:
    """Score real bytes through the real decoder, at each of the codec's qualities."""
    points = []
    for setting in codec.qualities:
        data, encoding = stopwatch.best(partial(codec.encode, pixels, setting), stopwatch.encodes)
        decoded, decoding = stopwatch.best(partial(codec.decode, data), stopwatch.decodes)
        decoded = _like(pixels, decoded)
        errors = band_errors(pixels, decoded)
        points.append(
            Point(
                setting=setting,
                size=len(data),
                encode_seconds=encoding,
                decode_seconds=decoding,
                psnr=decibels(float(np.mean(errors))),
                band_errors=errors,
                look=look(decoded) if look else None,
            )
        )
    return points


def _like(original: Pixels, decoded: Pixels) -> Pixels:
    """WebP has no grey, and gives such a picture back as three equal bands."""
    return decoded[:, :, 1] if decoded.ndim > original.ndim else decoded


def cost_ratio(
    pictures: Sequence[Curves], name: str, peer: str, cost: Cost, score: Score = "psnr"
) -> tuple[float | None, int]:
    """`name`'s cost over `peer`'s at equal score, and the number of pictures in that mean."""

    def curve(points: list[Point]) -> list[tuple[float, float]]:
        return [(getattr(point, score), getattr(point, cost)) for point in points]

    return mean_bd_ratio((curve(curves[name]), curve(curves[peer])) for curves in pictures)
