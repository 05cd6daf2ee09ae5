"""Our own codec as a contestant, through the public API."""

from functools import partial

import kohodec
from kohodec.scoring.codec import Codec, Pixels

QUALITIES = (20, 38, 55, 72, 90)


def mixture(tune: str, effort: int = 3, threads: int = 1) -> Codec:
    def encode(pixels: Pixels, quality: int) -> bytes:
        return kohodec.encode(pixels, quality=quality, effort=effort, tune=tune, threads=threads)

    decode = partial(kohodec.decode, threads=threads)
    return Codec(f"kohodec-{tune}-e{effort}", encode, decode, QUALITIES, range(101))


def classic(method: str) -> Codec:
    """A classic method, whose dial is its number of neurons."""

    def encode(pixels: Pixels, neurons: int) -> bytes:
        return kohodec.encode(pixels, method=kohodec.Classic(method, neurons=neurons), threads=1)

    neurons = (16, 32, 64, 128, 256) if kohodec.Classic(method).has_table else (1, 2, 4, 8, 16)
    return Codec(method, encode, partial(kohodec.decode, threads=1), neurons, neurons)


def lossless(effort: int = 3) -> Codec:
    def encode(pixels: Pixels, effort: int) -> bytes:
        axes = "YXC"[: pixels.ndim]
        return kohodec.encode(pixels, lossless=True, effort=effort, axes=axes, threads=1)

    return Codec("kohodec", encode, partial(kohodec.decode, threads=1), [effort], [effort])
