"""Writing a picture in another format: which formats hold it, and what they leave out."""

from collections.abc import Callable
from dataclasses import replace
from importlib import import_module
from pathlib import PurePath
from typing import Any, BinaryIO, NamedTuple

import numpy as np

from kohodec.errors import FormatError, InputError, KohodecError
from kohodec.files.formats import format_of_name
from kohodec.files.tiff_layout import Layout, band_count
from kohodec.metadata import sections
from kohodec.metadata.sections import ASPECT, COMMENT, DPI, EXIF, ICC, ORIENTATION, PHOTOSHOP, XMP
from kohodec.picture import Picture, Series


class _Format(NamedTuple):
    #: The kinds of page that it holds, as `_kind` names them; None for any.
    kinds: str | None
    sections: set[str]
    #: The module whose `write` does the work, or the options with which Pillow does.
    writer: str | dict[str, Any]
    #: Whether a name with its extension promises exact pixels. Most WebP files are lossy.
    lossless: bool = True
    longest_side: int = 2**31 - 1


_PHOTO = {ICC, EXIF, ORIENTATION, XMP}
_PRINT = {DPI, COMMENT, PHOTOSHOP}
_FORMATS = {
    "PNG": _Format(
        "1 L LA RGB RGBA L16 LA16 RGB16 RGBA16 P Pkey Palpha",
        {*_PHOTO, *_PRINT, *sections.COLOUR_CHUNKS, ASPECT, sections.IPTC, sections.TEXT},
        "png",
    ),
    "TIFF": _Format(
        None, {*_PHOTO, *_PRINT, ASPECT, sections.IPTC, sections.TIFF_TAGS}, "tiff_write"
    ),
    "NPY": _Format(None, set(), "npy"),
    "PNM": _Format("1 L RGB L16 RGB16 F", {sections.MAXVAL}, "pnm"),
    "BMP": _Format("1 L RGB P", {DPI}, {}),
    "GIF": _Format("L P Pkey", {COMMENT}, {"optimize": False}, longest_side=65535),
    "JPEG": _Format("1 L RGB", {*_PHOTO, *_PRINT, sections.SEGMENTS}, "jpeg", False, 65500),
    "WebP": _Format("1 L LA RGB RGBA", _PHOTO, {"lossless": True, "exact": True}, False, 16383),
    "AVIF": _Format(
        "1 L LA RGB RGBA", _PHOTO, {"quality": 90, "subsampling": "4:4:4"}, False, 16384
    ),
}
_PNM_KINDS = {".pbm": "1", ".pgm": "L L16", ".ppm": "RGB RGB16", ".pfm": "F"}

#: What shows a page upright, by EXIF orientation.
_TURNS: dict[int, Callable[[np.ndarray], np.ndarray]] = {
    2: lambda page: page[:, ::-1],
    3: lambda page: page[::-1, ::-1],
    4: lambda page: page[::-1],
    5: lambda page: page.swapaxes(0, 1),
    6: lambda page: page[::-1].swapaxes(0, 1),
    7: lambda page: page[::-1, ::-1].swapaxes(0, 1),
    8: lambda page: page[:, ::-1].swapaxes(0, 1),
}


def writable_format(extension: str) -> str:
    name = format_of_name(f"a{extension}")
    if name not in _FORMATS:
        raise InputError(
            f"{extension or 'a name without an extension'} is no format that can be written; "
            "choose png, tif, npy, jpg, webp, avif, bmp, gif or pnm"
        )
    return name


def default_extension(picture: Picture) -> str:
    """Return ".png" if PNG holds the picture with its meaning and its metadata, else ".tif"."""
    first = picture.series[0]
    bands_are_data = band_count(first) in (2, 4) and not first.alpha
    has_tags = sections.TIFF_TAGS in first.metadata
    if _obstacle(picture, ".tif") or not (_obstacle(picture, ".png") or bands_are_data or has_tags):
        return ".png"
    return ".tif"


def restored_name(name: str, picture: Picture) -> str:
    """Keep a name that ends in a lossless format that holds the picture, or add one to it."""
    found = _FORMATS.get(format_of_name(name) or "")
    if found and found.lossless and not _obstacle(picture, PurePath(name).suffix):
        return name
    return name + default_extension(picture)


def write_file(picture: Picture, file: BinaryIO, extension: str) -> list[str]:
    """Write into a seekable, readable file, and return notes on what the format changed."""
    name = writable_format(extension)
    found, notes = _FORMATS[name], []
    if _obstacle(picture, extension) and any(one.palette is not None for one in picture.series):
        picture = replace(picture, series=[with_colours(one) for one in picture.series])
        notes.append(f"{name} cannot hold this palette, so the colours replace their indices")
    if obstacle := _obstacle(picture, extension):
        better = default_extension(picture)
        raise InputError(f"{extension} cannot hold {obstacle}; choose {better}")
    if name != "TIFF":
        picture = _fitted(picture, name, notes)
    try:
        if isinstance(found.writer, str):
            import_module(f"kohodec.files.{found.writer}").write(picture, file)
        else:
            from kohodec.files import pillow_formats

            pillow_formats.save(picture, file, name, **found.writer)
    except (KohodecError, OSError, MemoryError):
        raise
    except Exception as error:  # Sections are opaque bytes to the container, so any may be here.
        raise FormatError(
            f"its metadata or layout cannot be written as {name} ({error})"
        ) from error
    present = set(picture.metadata).union(*(series.metadata for series in picture.series))
    unheld = present - found.sections - {sections.TIFF_LAYOUT, ORIENTATION}
    if lost := sorted({sections.TITLES.get(section, section) for section in unheld}):
        notes.append(f"{name} has no place for its {', '.join(lost)}")
    if name in ("JPEG", "AVIF"):
        notes.append(f"{name} is lossy, so the pixels are not quite those that were stored")
    return notes


def _kind(series: Series) -> str:
    """Name a kind of page much as Pillow's modes do."""
    bands = band_count(series)
    if series.palette is not None:
        if series.dtype != np.uint8 or bands > 1:
            return "other"
        clear = series.palette[:, 3:][series.palette[:, 3:] != 255].tolist()
        return "P" if not clear else "Pkey" if clear == [0] else "Palpha"
    if series.dtype.kind == "u" and bands <= 4 and not (series.alpha and bands % 2):
        return ("L", "LA", "RGB", "RGBA")[bands - 1] + "16" * (series.dtype.itemsize - 1)
    return {("bool", 1): "1", ("float32", 1): "F"}.get((series.dtype.name, bands), "other")


def _obstacle(picture: Picture, extension: str) -> str | None:
    """Say what a format cannot hold of the picture's pixels, if anything."""
    name = writable_format(extension)
    found, first = _FORMATS[name], picture.series[0]
    if name == "TIFF":
        clear = any(
            series.palette is not None and (series.palette.shape[1] == 4 or series.alpha)
            for series in picture.series
        )
        return "a palette with transparency" if clear else None
    if len(picture.series) > 1 or (found.kinds and first.page_count > 1):
        return f"{picture.page_count} pages"
    if found.kinds is None:
        return None
    if max(first.page_shape[:2]) > found.longest_side:
        return f"a side longer than {found.longest_side}"
    if _kind(first) not in _PNM_KINDS.get(extension.lower(), found.kinds).split():
        bands = band_count(first) - first.alpha
        return f"{bands} band{'s' * (bands > 1)} of {first.dtype}{' with alpha' * first.alpha}"
    return Layout.of(first.metadata).needs_tiff


def with_colours(series: Series) -> Series:
    """Return a palette series with colours in place of its indices, and any other as it is."""
    if series.palette is None:
        return series
    from kohodec.metadata.pil import palette_bytes

    colours = palette_bytes(series.palette)
    bands = 4 if series.alpha else colours.shape[1]

    def read_page(number: int) -> np.ndarray:
        page = np.atleast_3d(series.read_page(number))
        shown = colours.take(page[..., 0], axis=0, mode="clip")
        return np.dstack([shown[..., :3], page[..., -1]]) if series.alpha else shown

    outer = len(series.shape) - len(series.page_shape)
    shape = (*series.shape[:outer], *series.page_shape[:2], bands)
    axes = series.axes[:outer] + "YXS"
    return Series(shape, colours.dtype, axes, read_page, bands == 4, metadata=series.metadata)


def _fitted(picture: Picture, name: str, notes: list[str]) -> Picture:
    """Prepare the one series of a picture for a format that knows less about it than TIFF."""
    (series,) = picture.series
    metadata = picture.metadata | series.metadata
    series = replace(series, metadata={})
    if name == "NPY":
        if series.palette is not None:
            notes.append("NPY has no place for its palette, so the array holds the indices")
    elif band_count(series) in (2, 4) and not series.alpha:
        series = replace(series, alpha=True)
        notes.append(f"its last band is data, which {name} will show as transparency")
    orientation = sections.orientation_of(metadata)
    if orientation != 1 and ORIENTATION not in _FORMATS[name].sections:
        series = upright(series, orientation)
        notes.append(f"{name} has no orientation tag, so the pixels are turned upright")
    return Picture([series], metadata)


def upright(series: Series, orientation: int) -> Series:
    if orientation == 1:
        return series
    shape = list(series.shape)
    if orientation >= 5:
        y, x = series.axes.index("Y"), series.axes.index("X")
        shape[y], shape[x] = shape[x], shape[y]
    turn = _TURNS[orientation]
    return replace(series, shape=tuple(shape), read_page=lambda n: turn(series.read_page(n)))
