"""Reading a picture from a file of any format that we know."""

from dataclasses import replace
from importlib import import_module
from pathlib import Path

import numpy as np

from kohodec.errors import InputError
from kohodec.files.formats import EXTENSIONS, HEAD_BYTES, format_of_name, identify
from kohodec.files.reading import NoPictureError, Reading, blaming_the_file
from kohodec.picture import Picture, Series, page_viewer

#: The module whose `read` takes a format. Pillow reads the others as they are.
_READERS = {
    "PNG": "png",
    "JPEG": "jpeg",
    "TIFF": "tiff_read",
    "WebP": "webp",
    "AVIF": "avif",
    "HEIC": "heic",
    "PNM": "pnm",
    "NPY": "npy",
}


def open_picture(reading: Reading, name: str = "") -> Picture:
    """Return a file's picture with all of its metadata. Stacks are read later, page by page."""
    reading.file.seek(0)
    head = reading.file.read(HEAD_BYTES)
    reading.file.seek(0)
    found = identify(head, name)
    if found is None:
        if claimed := format_of_name(name):
            cause = "its content is no picture" if head else "it is empty"
            raise InputError(f"it is named as {claimed}, but {cause}")
        raise NoPictureError(f"it is no picture in a known format ({', '.join(EXTENSIONS)})")
    try:
        return _read(reading, found)
    except InputError as error:
        # "P1 20 30" begins a table of labels as well as a picture.
        if found == "PNM" and head.isascii() and name and not format_of_name(name):
            raise NoPictureError(str(error)) from error
        raise


def _read(reading: Reading, found: str) -> Picture:
    with blaming_the_file(found):
        if found in _READERS:
            return import_module(f"kohodec.files.{_READERS[found]}").read(reading)
        from kohodec.files import pillow_formats

        return pillow_formats.read(reading, found)


def load_picture(path: Path, frame: int | None = None) -> Picture:
    """Read a whole file into memory."""
    with path.open("rb") as file:
        picture = open_picture(Reading(file, frame), path.name)
        return replace(picture, series=[_in_memory(series) for series in picture.series])


def _in_memory(series: Series) -> Series:
    pixels = np.asarray(series.to_array(), series.dtype)
    return replace(series, read_page=page_viewer(pixels, series.axes))
