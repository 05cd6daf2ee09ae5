"""JPEG, and the MPO files of phones and stereo cameras."""

from typing import BinaryIO

from PIL import JpegImagePlugin

from kohodec.files import pillow_formats
from kohodec.files.reading import Reading
from kohodec.metadata import sections
from kohodec.metadata.pil import from_pil
from kohodec.metadata.pil_info import PHOTOSHOP_PREFIX, jpeg_segment
from kohodec.picture import Picture

CMYK_NOTE = "its CMYK inks were converted to RGB, which cannot be undone"

_MOST_PIXELS_PER_BYTE = 1024  # A block of 64 pixels costs at least a bit, and chroma adds to it.
_SEGMENT_BYTES = 65533 - len(PHOTOSHOP_PREFIX)


def read(reading: Reading) -> Picture:
    image = JpegImagePlugin.jpeg_factory(reading.file)
    count = getattr(image, "n_frames", 1)
    if reading.frame is not None:
        image.seek(reading.pick_frame(count))
    elif count > 1 or "mp" in image.info:
        reading.notes.append("only its main picture is kept, not the gain map, preview or 2nd view")
    if any(mark in image.info.get("xmp", b"") for mark in (b"MotionPhoto", b"MicroVideo")):
        reading.notes.append("the video of this motion photo is not kept")
    reading.check_size(*image.size, len(image.getbands()), _MOST_PIXELS_PER_BYTE)
    if image.mode == "CMYK":
        reading.notes.append(CMYK_NOTE)
    return from_pil(image, "all")


def write(picture: Picture, file: BinaryIO) -> None:
    extra = picture.metadata.get(sections.SEGMENTS, b"")
    resources = picture.metadata.get(sections.PHOTOSHOP, b"")
    for start in range(0, len(resources), _SEGMENT_BYTES):
        extra += jpeg_segment(13, PHOTOSHOP_PREFIX + resources[start : start + _SEGMENT_BYTES])
    pillow_formats.save(picture, file, "JPEG", quality=95, subsampling="4:4:4", extra=extra)
