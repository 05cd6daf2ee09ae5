"""The Pillow plugin: after `register()`, `Image.open` and `Image.save` know `.koh` files."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields, replace
from pathlib import Path
from typing import IO, Any

import numpy as np
from PIL import Image, ImageFile, ImageSequence

from kohodec.api import Options, read_picture, write_picture
from kohodec.coding.finder import load_network
from kohodec.container.header import SIGNATURE
from kohodec.errors import FormatError, InputError
from kohodec.metadata import sections
from kohodec.metadata.pil import from_pil, page_to_pil, pil_mode
from kohodec.metadata.pil_info import read_info, write_info
from kohodec.metadata.policy import apply_policy
from kohodec.picture import Metadata, Picture, Series

_CODING_OPTIONS = tuple(field.name for field in fields(Options))
#: Pillow's usual options for metadata, and the sections that each replaces.
_METADATA_OPTIONS = {
    "icc_profile": (sections.ICC,),
    "exif": (sections.EXIF, sections.ORIENTATION),
    "xmp": (sections.XMP,),
    "dpi": (sections.DPI,),
}
# Programs pass `optimize` to every format, and our tables are always fitted.
_OPTIONS = (*_CODING_OPTIONS, *_METADATA_OPTIONS, "metadata", "threads", "optimize")


def register() -> None:
    """Teach Pillow the format "KOH". Calling this again does no harm."""
    name = KohImageFile.format
    Image.register_open(name, KohImageFile, lambda start: start.startswith(SIGNATURE))
    Image.register_save(name, _save)
    Image.register_save_all(name, _save_all)
    Image.register_extension(name, ".koh")
    Image.register_mime(name, "image/x-kohodec")


class DamagedFileError(FormatError, OSError):
    """Programs that use Pillow catch `OSError` for a damaged file."""


@contextmanager
def _pillow_errors() -> Iterator[None]:
    try:
        yield
    except FormatError as error:
        raise DamagedFileError(str(error)) from error


class KohImageFile(ImageFile.ImageFile):
    """An open `.koh` file. Its pages are frames, each decoded when its pixels are first used."""

    format = "KOH"
    format_description = "kohodec"

    # Defaults for an unpickled image, which has its pixels and no file.
    _frame = 0
    _unread: tuple[Series, int] | None = None
    n_frames = 1
    is_animated = False

    def _open(self) -> None:
        assert self.fp is not None
        self._fp = self.fp
        folders = Path(os.fsdecode(self.filename)).absolute().parents if self.filename else None
        with _pillow_errors():
            # Pillow's own limit on pixels takes the place of ours.
            self._picture = read_picture(self.fp, network=folders, max_samples=sys.maxsize)
        self.n_frames = self._picture.page_count
        self.is_animated = self.n_frames > 1
        self._turn_to(0)

    def seek(self, frame: int) -> None:
        if not 0 <= frame < self.n_frames:
            raise EOFError(f"there is no frame {frame}: the file has {self.n_frames}")
        if frame != self._frame:
            self._turn_to(frame)

    def tell(self) -> int:
        return self._frame

    def _turn_to(self, frame: int) -> None:
        page = frame
        for series in self._picture.series:
            if page < series.page_count:
                break
            page -= series.page_count
        height, width, *bands = series.page_shape
        if frame:  # `Image.open` checks the first.
            Image._decompression_bomb_check((width, height))
        metadata = self._picture.metadata | series.metadata
        if series.palette is None and (mode := pil_mode(series)):
            self._mode, self.palette, self.info = mode, None, {}
            self.info.update(write_info(metadata).items())
        else:  # One blank pixel gives the palette, or the error for data that has no mode.
            model = page_to_pil(series, np.zeros((1, 1, *bands), series.dtype), metadata)
            self._mode, self.palette, self.info = model.mode, model.palette, model.info
        self._size, self._frame, self._unread = (width, height), frame, (series, page)
        self._im = self._exif = None

    def load(self) -> "Image.core.PixelAccess | None":
        if self._unread is not None:
            series, page = self._unread
            with _pillow_errors():
                pixels = series.read_page(page)
            if self.mode == "RGB":
                # Pillow must copy RGB, and `fromarray` would clear the memory first.
                self.im = Image.core.new(self.mode, self.size)
                self.frombytes(np.ascontiguousarray(pixels).data)
            else:
                self.im = page_to_pil(series, pixels, {}).im
            self._unread, self.readonly = None, 0
            if self._exclusive_fp and not self.is_animated:
                self._close_fp()
                self.fp = None
        return Image.Image.load(self)

    def verify(self) -> None:
        """Decode every page, and with that check every checksum."""
        with _pillow_errors():
            for _ in self._picture.pages():
                pass
        super().verify()


def _save(image: Image.Image, file: IO[bytes], _: str | bytes) -> None:
    _write(_picture_of(image, image.encoderinfo), file, image.encoderinfo)


def _save_all(image: Image.Image, file: IO[bytes], _: str | bytes) -> None:
    options = dict(image.encoderinfo)
    frames = []
    for source in (image, *options.pop("append_images", ())):
        shown = source.tell()
        frames += [_picture_of(frame, options) for frame in ImageSequence.Iterator(source)]
        source.seek(shown)
    _write(_joined(frames), file, options)


def _joined(frames: list[Picture]) -> Picture:
    """Make one stack of frames that are all alike, or else a series of each."""
    pages = [replace(frame.series[0], metadata=frame.metadata) for frame in frames]
    first = pages[0]
    alike = all(
        (page.shape, page.dtype, page.alpha) == (first.shape, first.dtype, first.alpha)
        and page.metadata == first.metadata
        and page.palette is None
        for page in pages
    )
    if len(pages) == 1 or not alike:
        return frames[0] if len(pages) == 1 else Picture(pages)
    stack = replace(
        first,
        shape=(len(pages), *first.shape),
        axes="Z" + first.axes,
        read_page=lambda number: pages[number].read_page(0),
    )
    return Picture([stack])


def _picture_of(image: Image.Image, options: dict[str, Any]) -> Picture:
    given = {name: options[name] for name in _METADATA_OPTIONS if name in options}
    if image.mode in ("CMYK", "LAB") and "icc_profile" in given:
        # The profile describes these pixels, and not the RGB ones that will be stored.
        image = image.copy()
        image.info["icc_profile"] = given.pop("icc_profile")
    picture = from_pil(image, options.get("metadata", "safe"))
    if not given:
        return picture
    for name in given:
        for section in _METADATA_OPTIONS[name]:
            picture.metadata.pop(section, None)
    picture.metadata |= _sections_of(given)
    # What a caller passes by name is meant to be stored, unless they also name a policy.
    return apply_policy(picture, options.get("metadata", "all"))[0]


def _sections_of(given: dict[str, Any]) -> Metadata:
    carrier = Image.new("L", (1, 1))
    carrier.info.update({name: value for name, value in given.items() if value})
    if isinstance(exif := carrier.info.get("exif"), Image.Exif):
        carrier.info["exif"] = exif.tobytes()
    if "dpi" in carrier.info:
        carrier.info["dpi"] = tuple(np.broadcast_to(given["dpi"], 2))
    return read_info(carrier)


def _write(picture: Picture, file: IO[bytes], options: dict[str, Any]) -> None:
    # Pillow's own formats ignore unknown options, but a misspelt `lossless` would lose data.
    if unknown := options.keys() - _OPTIONS:
        raise InputError(f"{min(unknown)} is no option of .koh files: use {', '.join(_OPTIONS)}")
    coding = {name: options[name] for name in _CODING_OPTIONS if options.get(name) is not None}
    if "network" in coding:
        coding["network"] = load_network(coding["network"])
    write_picture(picture, file, Options(**coding), threads=options.get("threads"))
