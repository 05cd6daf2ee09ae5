"""Small files as other programs write them, for the tests of files, metadata and the command."""

import io
import struct
import zlib

import numpy as np
from PIL import Image
from PIL.ExifTags import IFD, Base

from kohodec.files.read import open_picture
from kohodec.files.reading import Reading
from kohodec.files.write import write_file
from kohodec.samples import astronaut

SECRETS = (b"Jane Secret", b"SN-123456", b"maker secret", b"secret xmp", b"secret comment")


def photo(height=48, width=64, shift=0):
    return np.ascontiguousarray(astronaut()[60 + shift :, 170:][:height, :width])


def noise(shape, dtype=np.uint8, seed=0):
    rng = np.random.default_rng(seed)
    if np.dtype(dtype).kind == "f":
        return rng.normal(size=shape).astype(dtype)
    if np.dtype(dtype).kind == "b":
        return rng.random(shape) < 0.5
    return rng.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype, endpoint=True)


def saved(image, format_name, **options):
    buffer = io.BytesIO()
    image = Image.fromarray(image) if isinstance(image, np.ndarray) else image
    image.save(buffer, format_name, **options)
    return buffer.getvalue()


def camera_exif(orientation=6):
    exif = Image.Exif()
    exif.update({Base.Orientation: orientation, Base.Artist: "Jane Secret", Base.Make: "Acme"})
    exif[IFD.Exif] = {
        Base.DateTimeOriginal: "2020:01:02 03:04:05",
        Base.ExposureTime: 0.25,
        Base.BodySerialNumber: "SN-123456",
        Base.MakerNote: b"maker secret",
    }
    exif[IFD.GPSInfo] = {1: "N", 2: (52.0, 13.0, 7.0)}
    return exif.tobytes()


def camera_jpeg(orientation=6):
    private = {"xmp": b"<x>secret xmp</x>", "comment": b"secret comment"}
    exif = camera_exif(orientation)
    return saved(photo(), "JPEG", exif=exif, icc_profile=b"a profile", dpi=(300, 300), **private)


def png_of(header, rows, *chunks):
    """Build a PNG by hand, for the kinds that Pillow does not write."""
    pixels = zlib.compress(b"".join(b"\0" + row for row in rows))
    parts = [(b"IHDR", struct.pack(">IIBB3x", *header)), *chunks, (b"IDAT", pixels), (b"IEND", b"")]
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))
        for kind, body in parts
    )


def read(content, name="", **options):
    return open_picture(Reading(io.BytesIO(content), **options), name)


def pixels_of(content, **options):
    return read(content, **options).series[0].to_array()


def written(picture, extension):
    buffer = io.BytesIO()
    notes = write_file(picture, buffer, extension)
    return buffer.getvalue(), notes
