"""Crops of one picture through several codecs at equal file size."""

import base64
from collections.abc import Mapping
from io import BytesIO
from typing import Any

from PIL import Image

from kohodec.compare.subjects import middle
from kohodec.scoring.codec import Codec, Pixels

_CROP = (256, 384)  # height and width


def scene(name: str, photo: Pixels, quality: int, codecs: Mapping[str, Codec]) -> dict[str, Any]:
    """The first codec, at `quality`, sets the size for the others."""
    crops = [_crop("Original", photo, None)]
    size = None
    for label, codec in codecs.items():
        data = codec.encode(photo, quality) if size is None else codec.encode_to_size(photo, size)
        size = size or len(data)
        crops.append(_crop(label, codec.decode(data), len(data)))
    height, width = middle(photo, *_CROP).shape[:2]
    return {"name": name, "quality": quality, "height": height, "width": width, "crops": crops}


def _crop(label: str, pixels: Pixels, size: int | None) -> dict[str, Any]:
    file = BytesIO()
    Image.fromarray(middle(pixels, *_CROP)).save(file, "WEBP", lossless=True, quality=25, method=2)
    uri = "data:image/webp;base64," + base64.b64encode(file.getvalue()).decode()
    return {"codec": label, "size": size, "uri": uri}
