"""PBM, PGM, PPM and PFM. Pillow would rescale samples and cut deep colour, so NumPy reads them."""

import re
from typing import BinaryIO

import numpy as np

from kohodec.errors import InputError
from kohodec.files import pillow_formats
from kohodec.files.reading import Reading
from kohodec.metadata import sections
from kohodec.metadata.pil import from_pil
from kohodec.picture import Picture

_ANOTHER_PICTURE = re.compile(rb"\s*P[1-6]\s")


def read(reading: Reading) -> Picture:
    image = pillow_formats.open_frame(reading, "PNM")
    if image.mode in ("1", "F"):
        return from_pil(image, "all")
    (tile,) = image.tile
    maxval = tile.args[1] if tile.codec_name != "raw" else 65535 if image.mode == "I" else 255
    shape = (image.height, image.width, 3) if image.mode == "RGB" else (image.height, image.width)
    count, dtype = np.prod(shape), np.dtype(">u2" if maxval > 255 else "u1")
    reading.file.seek(tile.offset)
    body = reading.file.read()
    if tile.codec_name == "ppm_plain":
        samples = np.fromstring(re.sub(rb"#[^\r\n]*", b"", body), np.int32, sep=" ")
        if samples.min() < 0 or samples.max() > maxval:
            raise ValueError(f"a sample lies outside 0 to {maxval}")
    else:
        samples = np.frombuffer(body, dtype, count)
        if _ANOTHER_PICTURE.match(body, samples.nbytes):
            raise InputError("it holds several PNM pictures; split it with pnmsplit")
    metadata = {} if maxval in (255, 65535) else {sections.MAXVAL: sections.pack(maxval)}
    pixels = samples.astype(dtype.newbyteorder("="), copy=False).reshape(shape)
    return Picture.of(pixels, metadata=metadata)


def write(picture: Picture, file: BinaryIO) -> None:
    pixels = picture.series[0].read_page(0)
    if pixels.dtype.kind != "u":
        pillow_formats.save(picture, file, "PPM")
        return
    maxval = sections.unpack(picture.metadata, sections.MAXVAL, np.iinfo(pixels.dtype).max)
    maxval = max(maxval, pixels.max())  # Lossy coding may overshoot the source's white.
    magic = "P6" if pixels.shape[2:] == (3,) else "P5"
    file.write(f"{magic}\n{pixels.shape[1]} {pixels.shape[0]}\n{maxval}\n".encode())
    file.write(np.ascontiguousarray(pixels, ">u2" if maxval > 255 else "u1").data)
