"""AVIF. Pillow cuts 10 and 12 bits to 8, so those pixels go through imagecodecs instead."""

import re

import numpy as np

from kohodec.files import pillow_formats
from kohodec.files.reading import Reading
from kohodec.metadata.pil import from_pil
from kohodec.metadata.pil_info import read_info
from kohodec.picture import Metadata, Picture

# Neither library reports the depth or the colour space, so their two boxes are read here.
_DEPTH_FLAGS = re.compile(rb"av1C\x81.(.)", re.DOTALL)
_HIGH_DEPTH, _TWELVE_BITS = 0x40, 0x20
_COLOUR_CODES = re.compile(rb"\0\0\0\x13colrnclx\0(.)\0(.)", re.DOTALL)
#: Primaries and transfer functions that viewers show as sRGB: BT.709, sRGB and "unspecified".
_PLAIN_PRIMARIES, _PLAIN_TRANSFERS = (1, 2), (1, 2, 6, 13)


def read(reading: Reading) -> Picture:
    image = pillow_formats.open_frame(reading, "AVIF")
    content = reading.content()
    flags = found[1][0] if (found := _DEPTH_FLAGS.search(content)) else 0
    if flags & _HIGH_DEPTH:
        import imagecodecs

        pixels = imagecodecs.avif_decode(content, reading.frame or 0)
        pixels = widen(pixels, 12 if flags & _TWELVE_BITS else 10)
        alpha = pixels.shape[2:] in ((2,), (4,))
        picture = Picture.of(pixels, alpha=alpha, metadata=read_info(image))
    else:
        picture = from_pil(image, "all")
    if codes := _COLOUR_CODES.search(content):
        picture.metadata |= colour_space(codes[1][0], codes[2][0])
    if b"tmap" in content[: int.from_bytes(content[:4])]:  # among the file's brands
        reading.notes.append("only its main picture is kept, not the gain map")
    return picture


def widen(pixels: np.ndarray, bits: int) -> np.ndarray:
    """Stretch samples to 16 bits, so that white stays white. The top bits are the old value."""
    return (pixels << (16 - bits)) | (pixels >> (2 * bits - 16))


def colour_space(primaries: int, transfer: int) -> Metadata:
    """Return the section for ITU-T H.273 code points, on full-range RGB."""
    if primaries in _PLAIN_PRIMARIES and transfer in _PLAIN_TRANSFERS:
        return {}
    return {"cICP": bytes([primaries, transfer, 0, 1])}
