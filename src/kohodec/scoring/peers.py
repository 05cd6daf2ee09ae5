"""The codecs that we are measured against, each on one thread."""

from collections.abc import Sequence
from io import BytesIO
from typing import Any

import numpy as np
from PIL import AvifImagePlugin, Image

from kohodec.scoring.codec import Codec, Pixels

_PERCENT = range(101)
_BITS_PER_PIXEL = tuple(np.geomspace(0.02, 8, 600).tolist())


def _open(data: bytes) -> Pixels:
    # Pillow has no argument for its AVIF decoder's threads, and uses every core by default.
    threads = AvifImagePlugin.DEFAULT_MAX_THREADS
    AvifImagePlugin.DEFAULT_MAX_THREADS = 1
    try:
        return np.asarray(Image.open(BytesIO(data)))
    finally:
        AvifImagePlugin.DEFAULT_MAX_THREADS = threads


def _save(pixels: Pixels, file_format: str, **options: Any) -> bytes:
    file = BytesIO()
    Image.fromarray(pixels).save(file, file_format, **options)
    return file.getvalue()


def _by_quality(name: str, file_format: str, qualities: Sequence[int], **options: Any) -> Codec:
    def encode(pixels: Pixels, quality: int) -> bytes:
        return _save(pixels, file_format, quality=quality, **options)

    return Codec(name, encode, _open, qualities, _PERCENT)


def _encode_jpeg2000(pixels: Pixels, bits_per_pixel: float) -> bytes:
    colour = pixels.ndim == 3
    ratio = (24 if colour else 8) / bits_per_pixel
    return _save(pixels, "JPEG2000", irreversible=True, mct=int(colour), quality_layers=[ratio])


_AVIF_FOR_PSNR: dict[str, Any] = {
    "subsampling": "4:4:4",
    "advanced": {"tune": "psnr"},
    "max_threads": 1,
}

# For 8-bit grey and RGB. Five qualities each span about 0.25 to 1.8 bits per pixel on Kodak.
PEERS = {
    codec.name: codec
    for codec in (
        _by_quality("avif", "AVIF", (25, 40, 55, 68, 80), speed=6, **_AVIF_FOR_PSNR),
        _by_quality("avif-fast", "AVIF", (25, 40, 55, 68, 80), speed=9, **_AVIF_FOR_PSNR),
        _by_quality("avif-default", "AVIF", (28, 45, 58, 70, 82), max_threads=1),
        _by_quality("webp", "WEBP", (5, 25, 55, 78, 88), method=4),
        _by_quality("jpeg", "JPEG", (10, 22, 45, 72, 85), optimize=True),
        Codec("jpeg2000", _encode_jpeg2000, _open, (0.25, 0.45, 0.75, 1.2, 1.8), _BITS_PER_PIXEL),
    )
}
