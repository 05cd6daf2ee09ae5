"""The report's numbers, as plain data for JSON. The PSNR of an exact copy is None."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any, get_args

import numpy as np

from kohodec.scoring.measure import Cost, Curves, Point, cost_ratio
from kohodec.scoring.metrics import decibels

OURS = "kohodec"


@dataclass(frozen=True)
class Result:
    """What the codecs made of one picture."""

    name: str
    width: int
    height: int
    lossless: dict[str, Point]
    raw_bytes: int
    lossy: Curves  # empty if the lossy peers cannot take the picture
    photo_bands: int


def tabulate(results: Sequence[Result]) -> dict[str, Any]:
    photos = [result for result in results if result.lossy]
    return {
        "gains": _gains([photo.lossy for photo in photos]) if photos else {},
        "curves": _curves(photos) if photos else {},
        "lossless": _lossless(results),
        "pictures": [
            {
                "name": result.name,
                "width": result.width,
                "height": result.height,
                "curves": _curves([result]) or None,
                "lossless": _lossless([result]),
            }
            for result in results
        ],
    }


def _gains(pictures: Sequence[Curves]) -> dict[str, Any]:
    gains: dict[str, Any] = {peer: {} for peer in pictures[0] if peer != OURS}
    for peer, gain in gains.items():
        for cost in get_args(Cost):
            gain[cost], gain["pictures"] = cost_ratio(pictures, OURS, peer, cost)
    return gains


def _curves(photos: Sequence[Result]) -> dict[str, list[dict[str, Any]]]:
    return {
        codec: [
            _mean_point(points, photos)
            for points in zip(*(photo.lossy[codec] for photo in photos), strict=True)
        ]
        for codec in photos[0].lossy
    }


def _mean_point(points: Sequence[Point], photos: Sequence[Result]) -> dict[str, Any]:
    bits = [8 * p.size / (r.width * r.height) for p, r in zip(points, photos, strict=True)]
    # Errors are averaged before the logarithm, so that one exact picture does not decide the mean.
    errors = np.mean([np.broadcast_to(point.band_errors, 3) for point in points], axis=0)
    bands = [decibels(error) for error in errors]
    return {
        "setting": points[0].setting,
        "bits_per_pixel": fmean(bits),
        "compression_ratio": fmean(8 * photo.photo_bands for photo in photos) / fmean(bits),
        "psnr": _finite(decibels(errors.mean())),
        "psnr_rgb": [_finite(band) for band in bands],
        "psnr_rgb_mean": _finite(fmean(bands)),
    } | {cost: fmean(getattr(point, cost) for point in points) for cost in get_args(Cost)}


def _lossless(results: Sequence[Result]) -> dict[str, Any]:
    totals = {
        codec: {
            cost: sum(getattr(result.lossless[codec], cost) for result in results)
            for cost in get_args(Cost)
        }
        for codec in results[0].lossless
    }
    raw = sum(result.raw_bytes for result in results)
    return {codec: t | {"compression_ratio": raw / t["size"]} for codec, t in totals.items()}


def _finite(value: float) -> float | None:
    return value if math.isfinite(value) else None
