"""Reading TIFF by series, one page at a time, through tifffile."""

import itertools
import json
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import tifffile
from PIL import Image

from kohodec.errors import InputError
from kohodec.files import ome, tiff_layout, tiff_metadata
from kohodec.files.jpeg import CMYK_NOTE
from kohodec.files.reading import Reading, blaming_the_file
from kohodec.files.tiff_layout import MIN_IS_WHITE, PALETTE, RGB, SEPARATED, YCBCR, Layout
from kohodec.metadata import sections, tiff_tags
from kohodec.metadata.pil import cmyk_to_rgb
from kohodec.metadata.tiff_tags import Tag
from kohodec.picture import Picture, Series

_JPEG_COMPRESSIONS = (6, 7, 33007, 34892)
#: Kinds of series that tifffile only guesses, by gathering pages that look alike.
_GUESSED = ("generic", "uniform")
_SUB_IFDS = 330


def read(reading: Reading) -> Picture:
    # Micro-Manager's own indexes lead to other files; its OME description says the same.
    tiff = tifffile.TiffFile(reading.file, name="picture.tif", is_mmstack=False, is_ndtiff=False)
    _check_whole(tiff)
    kind = tiff.series[0].kind
    if kind in _GUESSED:
        series = _runs_of_pages(tiff, reading)
    else:
        series = _described_series(tiff, reading)
        if kind not in ("imagej", "ome", "shaped"):
            reading.notes.append(f"its {kind.upper()} header, with any calibration, is not kept")
    picture = reading.pick_page(Picture(series, tiff_metadata.read_exif(tiff, reading.file)))
    reading.notes[:] = dict.fromkeys(reading.notes)
    return picture


def _check_whole(tiff: Any) -> None:
    """tifffile logs what it cannot follow and returns the rest, which would lose pages."""
    if not len(tiff.pages):
        raise ValueError("it has no pages")
    tiff.filehandle.seek(tiff.pages.next_page_offset)
    if any(tiff.filehandle.read(tiff.tiff.offsetsize)) and not tiff.is_lsm:
        raise ValueError(f"it is cut short after page {len(tiff.pages)}")
    if tiff.is_ome:
        ome.check_self_contained(tiff.ome_metadata, len(tiff.pages))
    for series in tiff.series:
        reduced = [level for level in series.levels[1:] if level.keyframe.is_reduced]
        declared = series.is_pyramidal and (reduced or series.kind not in _GUESSED)
        if declared or _SUB_IFDS in series.keyframe.tags:
            raise InputError(
                "it is a TIFF pyramid, or has sub-pictures, and cannot be kept whole; "
                "export its full resolution as a plain TIFF first"
            )
        if series.is_multifile or (series.kind == "ome" and any(page is None for page in series)):
            raise InputError(ome.MULTI_FILE)
    if tiff.series[0].kind in _GUESSED and (tiff.imagej_metadata or {}).get("images", 1) > 1:
        raise ValueError("it is shorter than its ImageJ description says")


def _described_series(tiff: Any, reading: Reading) -> list[Series]:
    found = tiff.series
    if sum(map(len, found)) < len(tiff.pages):
        raise InputError("its description leaves out some of its pages; save it again")
    tags = [tiff_metadata.read_tags(series.keyframe) for series in found]
    if found[0].kind == "ome":
        order = [page.offset for series in found for page in series]
        if order != [page.offset for page in tiff.pages]:
            tags = tiff_metadata.with_renumbered_ome(tags, tiff, list(map(len, found)))
    elif found[0].kind == "shaped":
        for series_tags, items in zip(tags, tiff.shaped_metadata, strict=True):
            if own := {
                key: items[key] for key in items if key not in ("shape", "axes", "truncated")
            }:
                text = json.dumps(own).encode()
                series_tags.append(Tag(tiff_tags.SHAPED_ITEMS, tiff_tags.ASCII, text))
    return [_stack(series, own, reading) for series, own in zip(found, tags, strict=True)]


def _stack(found: Any, tags: list[Tag], reading: Reading) -> Series:
    key, tiff = found.keyframe, found.parent
    kind = found.kind if found.kind in ("imagej", "ome") else "shaped"
    inner = len(key.axes)
    axes = found.axes.upper()
    if axes.count("Y") != 1 or axes.count("X") != 1 or not axes.isalpha():
        axes = key.axes.rjust(len(axes), "Q")
    page_axes = {"YX": ("YX",), "YXS": ("YXS", "YXC"), "SYX": ("SYX",)}.get(key.axes, ())
    if found.shape[-inner:] != key.shape or axes[-inner:] not in page_axes or found.transform:
        # The pages are not the planes of this array, as when bands were saved without saying so.
        reading.check_size(found.shape[-1], found.size // found.shape[-1], 1)
        metadata = tiff_metadata.shared_sections(key) | tiff_tags.pack([tags])
        return Series.of(found.asarray(), axes, palette=_palette(key), metadata=metadata)

    def read_stored(number: int) -> np.ndarray:
        if not found.is_truncated:
            if (page := found[number]).shape != key.shape:
                raise ValueError(f"page {number} is not of the size that its description gives")
            return _stored_page(page)
        # ImageJ gives a large stack one directory, and the other pages simply follow the first.
        tiff.filehandle.seek(found.dataoffset + number * key.nbytes)
        return tiff.filehandle.read_array(tiff.byteorder + key.dtype.char, key.size)

    series = _series(key, found.shape[:-inner], axes[:-inner], read_stored, kind, reading)
    series.metadata |= tiff_tags.pack([tags])
    return replace(series, axes=axes) if axes.endswith("YXC") else series


def _runs_of_pages(tiff: Any, reading: Reading) -> list[Series]:
    """Make a series of each run of like pages, so that their order is kept."""

    def look(page: Any) -> tuple[Any, ...]:
        colours = None if page.colormap is None else page.colormap.tobytes()
        samples = (page.shape, page.axes, page.dtype, page.bitspersample, page.extrasamples)
        return *samples, page.photometric, colours, tiff_metadata.shared_sections(page)

    tiff.pages.useframes = False
    pages = (page.aspage() for page in tiff.pages)
    return [_run(list(run), reading) for _, run in itertools.groupby(pages, look)]


def _run(pages: list[Any], reading: Reading) -> Series:
    key = pages[0]
    outer = (len(pages),) if len(pages) > 1 else ()
    if "Z" in key.axes:
        raise InputError("its pages are volumes; save it as a stack of flat pages")
    series = _series(
        key, outer, "I" * len(outer), lambda number: _stored_page(pages[number]), "pages", reading
    )
    series.metadata |= tiff_tags.pack([tiff_metadata.read_tags(page) for page in pages])
    return series


def _stored_page(page: Any) -> np.ndarray:
    ends = map(sum, zip(page.dataoffsets, page.databytecounts, strict=True))
    if max(ends) > page.parent.filehandle.size and not page.keyframe.is_contiguous:
        raise ValueError("it is cut short")
    return page.asarray()


def _series(
    key: Any,
    outer_shape: tuple[int, ...],
    outer_axes: str,
    read_stored: Callable[[int], np.ndarray],
    kind: str,
    reading: Reading,
) -> Series:
    """Describe pages that are all stored as `key` is, with bands last and black as zero."""
    reading.check_size(key.imagewidth, key.imagelength, key.samplesperpixel)
    if key.dtype is None:
        raise ValueError(f"{key.bitspersample}-bit samples of format {key.sampleformat}")
    metadata = tiff_metadata.shared_sections(key)
    photometric, bands = int(key.photometric), key.samplesperpixel
    palette = _palette(key)
    extras = [int(extra) if extra <= tiff_layout.ALPHA else 0 for extra in key.extrasamples]
    planar = key.axes == "SYX"
    to_rgb = _conversion(key, metadata, reading)
    if to_rgb or (photometric == YCBCR and key.compression in _JPEG_COMPRESSIONS):
        photometric, bands = RGB, 3 + len(extras)
    elif not tiff_layout.fits(photometric, bands) or (photometric == PALETTE and palette is None):
        photometric = tiff_layout.MIN_IS_BLACK

    def read_page(number: int) -> np.ndarray:
        with blaming_the_file("TIFF"):
            page = read_stored(number).reshape(key.shape)
        if planar:
            page = np.moveaxis(page, 0, -1)
        if palette is not None:
            return page.astype(series.dtype, copy=False)
        if key.bitspersample in (2, 4):
            page = page * np.uint8(255 // (2**key.bitspersample - 1))  # as PNG readers do
        if photometric == MIN_IS_WHITE:
            return tiff_layout.negative(page)
        return to_rgb(page) if to_rgb else page

    page_shape = (key.imagelength, key.imagewidth, bands)[: len(key.axes)]
    dtype = np.dtype(np.uint8) if palette is not None and key.dtype == bool else key.dtype
    alpha = bool(extras) and extras[-1] != tiff_layout.UNSPECIFIED
    axes = outer_axes + "YXS"[: len(page_shape)]
    series = Series(outer_shape + page_shape, dtype, axes, read_page, alpha, palette, metadata)
    evident = tiff_layout.evident_extras(series, photometric)
    metadata |= Layout(
        kind,
        None if photometric == tiff_layout.evident_photometric(series) else photometric,
        extras if extras != evident and len(extras) == len(evident) else None,
        planar,
        big_endian=key.parent.byteorder == ">" and tiff_tags.IMAGEJ_DATA in key.tags,
    ).section()
    return series


def _palette(key: Any) -> np.ndarray | None:
    """ImageJ also attaches 256 colours to 16-bit data. Those are a display table, not a palette."""
    indexed = key.photometric == PALETTE and key.colormap is not None
    if indexed and key.dtype.kind in "bu" and key.colormap.shape[1] >= 2**key.bitspersample:
        return np.ascontiguousarray(key.colormap.T, np.uint16)
    return None


def _conversion(
    key: Any, metadata: dict[str, bytes], reading: Reading
) -> Callable[[np.ndarray], np.ndarray] | None:
    """Return what turns 8-bit CMYK or YCbCr into RGB. Deeper ones stay as they are, uncut."""
    colours = key.samplesperpixel - len(key.extrasamples)
    mode = {(SEPARATED, 4): "CMYK", (YCBCR, 3): "YCbCr"}.get((key.photometric, colours))
    if (
        not mode
        or key.dtype != np.uint8
        or (colours == 3 and key.compression in _JPEG_COMPRESSIONS)
    ):
        return None
    profile = None
    if mode == "CMYK":
        profile = metadata.pop(sections.ICC, None)
        reading.notes.append(CMYK_NOTE)

    def convert(page: np.ndarray) -> np.ndarray:
        image = Image.frombytes(mode, page.shape[1::-1], page[..., :colours].tobytes())
        rgb = cmyk_to_rgb(image, profile) if mode == "CMYK" else image.convert("RGB")
        return np.dstack([np.asarray(rgb), page[..., colours:]])

    return convert
