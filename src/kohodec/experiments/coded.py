"""A picture after coding, and its scores."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

import kohodec
from kohodec.classic.blocks import join_blocks, split_blocks
from kohodec.experiments.findings import Column, Samples
from kohodec.experiments.plan import Trial, gather
from kohodec.scoring.metrics import band_psnr

EXACT = 100.0  # The PSNR given to an exact copy, so that means stay finite.

PICTURE_COLUMNS = (
    Column("R", "R, dB"),
    Column("G", "G, dB"),
    Column("B", "B, dB"),
    Column("psnr", "Mean, dB"),
    Column("ratio", "Compression ratio", 1),
)


class Coded(NamedTuple):
    """Decoded pixels and the bytes that they took."""

    pixels: np.ndarray
    size: int


def through_file(trial: Trial, name: str, **settings: Any) -> Coded:
    """Code with one of the product's classic methods, through a real file."""
    method = kohodec.Classic(name, seed=trial.seed, **settings)
    data = kohodec.encode(trial.pixels, method=method)
    return Coded(kohodec.decode(data), len(data))


def blocks_of(pixels: np.ndarray) -> np.ndarray:
    return split_blocks(pixels).astype(np.float64)


def from_blocks(blocks: np.ndarray, like: np.ndarray, size: int) -> Coded:
    return Coded(join_blocks(np.rint(blocks).clip(0, 255).astype(np.uint8), like.shape), size)


def distinct_blocks(pixels: np.ndarray) -> int:
    return len({block.tobytes() for block in split_blocks(pixels)})


def scores(original: np.ndarray, coded: Coded) -> dict[str, float]:
    """Give PSNR by colour and its mean, and the size three ways. Grey counts as R, G and B."""
    bands = np.broadcast_to(np.minimum(band_psnr(original, coded.pixels), EXACT), 3)
    return dict(zip("RGB", bands.tolist(), strict=True)) | {
        "psnr": float(bands.mean()),
        "bytes": coded.size,
        "ratio": original.size / coded.size,
        "bpp": 8 * coded.size / (original.shape[0] * original.shape[1]),
        "blocks": distinct_blocks(coded.pixels),
    }


def measure(trials: Sequence[Trial], coder: Callable[[Trial], Coded]) -> dict[str, Samples]:
    return gather(scores(trial.pixels, coder(trial)) for trial in trials)


def titled(name: str, original: np.ndarray, coded: Coded) -> tuple[str, np.ndarray]:
    """Give a title with the scores, and the pixels, for a figure."""
    score = scores(original, coded)
    return f"{name}\n{score['psnr']:.1f} dB, {score['bpp']:.2f} bpp", coded.pixels
