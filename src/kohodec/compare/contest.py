"""Which codecs take part in a comparison, and running them on a picture."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from kohodec.compare.crops import scene
from kohodec.compare.figures import OURS, Result
from kohodec.compare.subjects import Subject
from kohodec.errors import InputError
from kohodec.scoring import ours
from kohodec.scoring.codec import Codec, Pixels
from kohodec.scoring.lossless import LOSSLESS_PEERS
from kohodec.scoring.measure import Curves, Stopwatch, measure, warm_up
from kohodec.scoring.peers import PEERS

# Low enough for the differences between codecs to be seen.
_CROP_QUALITIES = (30, 55)


class Contest:
    def __init__(self, effort: int, methods: Sequence[str]) -> None:
        others = {"WebP": PEERS["webp"], "JPEG 2000": PEERS["jpeg2000"], "JPEG": PEERS["jpeg"]}
        others |= {method: ours.classic(method) for method in methods}
        self._by_psnr = {OURS: ours.mixture("psnr", effort), "AVIF": PEERS["avif"]} | others
        self._by_eye = {
            OURS: ours.mixture("visual", effort),
            "AVIF": PEERS["avif-default"],
        } | others
        self._lossless = {OURS: ours.lossless(effort)} | LOSSLESS_PEERS
        self._warm: set[str] = set()

    def run(self, subject: Subject) -> Result:
        pixels, photo = subject.pixels, subject.photo
        exact = {name: curve[0] for name, curve in self._measure(self._lossless, pixels).items()}
        for name, point in exact.items():
            if any(point.band_errors):
                raise InputError(f"{name} did not give its pixels back exactly")
        return Result(
            name=subject.name,
            width=pixels.shape[1],
            height=pixels.shape[0],
            lossless=exact,
            raw_bytes=pixels.nbytes,
            lossy={} if photo is None else self._measure(self._by_psnr, photo),
            photo_bands=0 if photo is None else np.atleast_3d(photo).shape[2],
        )

    def scenes(self, name: str, photo: Pixels) -> list[dict[str, Any]]:
        return [scene(name, photo, quality, self._by_eye) for quality in _CROP_QUALITIES]

    def _measure(self, codecs: dict[str, Codec], pixels: Pixels) -> Curves:
        warm_up((codec for codec in codecs.values() if codec.name not in self._warm), pixels)
        self._warm.update(codec.name for codec in codecs.values())
        return {name: measure(codec, pixels, Stopwatch()) for name, codec in codecs.items()}
