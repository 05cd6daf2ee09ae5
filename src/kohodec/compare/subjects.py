"""From users' files to the arrays that the codecs are run on."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from kohodec.errors import InputError
from kohodec.files.read import open_picture
from kohodec.files.reading import Reading
from kohodec.files.write import upright, with_colours
from kohodec.metadata.sections import orientation_of
from kohodec.scoring.codec import Pixels

# AVIF takes several seconds for each megapixel of a curve, so a whole phone photo takes a minute.
LONGEST_SIDE = 1024


@dataclass
class Subject:
    """One picture of the comparison."""

    name: str
    pixels: Pixels  # as stored, for the lossless codecs
    photo: Pixels | None  # 8-bit grey or RGB, if the lossy peers can take the picture
    changes: list[str]  # how it differs from its file


def middle(pixels: Pixels, height: int, width: int) -> Pixels:
    # A multiple of 16 keeps a JPEG source's blocks where they were, which matters to its size.
    top = max(0, pixels.shape[0] - height) // 32 * 16
    left = max(0, pixels.shape[1] - width) // 32 * 16
    return np.array(pixels[top : top + height, left : left + width], order="C")


def load_subject(name: str, path: Path) -> Subject:
    with path.open("rb") as file:
        try:
            picture, changes = open_picture(Reading(file), path.name), []
        except InputError:  # An animation opens only by frame, and a damaged file fails again.
            picture = open_picture(Reading(file, frame=0), path.name)
            changes = ["its first frame is used"]
        series = upright(with_colours(picture.series[0]), orientation_of(picture.metadata))
        page = series.read_page(series.page_count // 2)
        pixels = middle(page, LONGEST_SIDE, LONGEST_SIDE).astype(series.dtype, copy=False)
    if pixels.ndim == 3 and pixels.shape[2] == 1:
        pixels = pixels[:, :, 0]
    bands = (*pixels.shape, 1)[2]
    if pixels.dtype.kind == "f" or bands > 4:
        raise InputError(f"the other codecs do not all hold {bands}-band {pixels.dtype} data")

    subject = Subject(name, _unsigned(pixels), None, changes)
    if picture.page_count > 1:
        subject.changes.append(f"one of its {picture.page_count} pages is used")
    if pixels.shape[:2] != page.shape[:2]:
        subject.changes.append(f"its middle {pixels.shape[1]}x{pixels.shape[0]} pixels are used")
    if pixels.dtype != np.uint8 or bands - series.alpha not in (1, 3):
        subject.changes.append("it is not 8-bit grey or RGB, so only lossless codecs are compared")
    elif series.alpha:
        subject.photo = _on_white(pixels)
        subject.changes.append("it is laid on white for the lossy codecs")
    else:
        subject.photo = pixels
    return subject


def _unsigned(pixels: Pixels) -> Pixels:
    """The same information in a type that every lossless peer holds."""
    if pixels.dtype == np.int16:
        return (pixels.astype(np.int32) - pixels.min()).astype(np.uint16)
    return pixels.astype(np.uint8) if pixels.dtype == bool else pixels


def _on_white(pixels: Pixels) -> Pixels:
    opacity = pixels[:, :, -1:] / 255
    flat = np.rint(255 - opacity * (255 - pixels[:, :, :-1])).astype(np.uint8)
    return flat[:, :, 0] if flat.shape[2] == 1 else flat
