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
