"""Writing TIFF page by page, uncompressed, so that every program opens it."""

import json
import math
from collections.abc import Iterator
from typing import Any, BinaryIO

import numpy as np
import tifffile

from kohodec.files import tiff_layout, tiff_metadata
from kohodec.files.tiff_layout import Layout
from kohodec.metadata import tiff_tags
from kohodec.metadata.tiff_tags import Tag
from kohodec.picture import Picture, Series, has_bands, page_order

#: Classic TIFF addresses 4 GiB, of which some goes to tags.
_CLASSIC_BYTES = 2**32 - 2**26
_DIRECTORY_BYTES = 512


def write(picture: Picture, file: BinaryIO) -> None:
    size = sum(math.prod(series.shape) * series.dtype.itemsize for series in picture.series)
    big = size + picture.page_count * _DIRECTORY_BYTES > _CLASSIC_BYTES
    first = picture.metadata | picture.series[0].metadata
    layout = Layout.of(first)
    # ImageJ and OME name the axes in one description for the file, unless it was not kept.
    described = layout.kind in ("imagej", "ome") and any(
        tag.code == tiff_tags.DESCRIPTION for page in tiff_tags.unpack(first) for tag in page
    )
    from_exif = tiff_metadata.exif_tags(picture.metadata)
    order: Any = ">" if layout.big_endian else "<"
    with tifffile.TiffWriter(file, bigtiff=big, byteorder=order, ome=False) as writer:
        for number, series in enumerate(picture.series):
            _write_series(writer, series, picture, described, {} if number else from_exif)
    tiff_metadata.append_directories(file, from_exif)


def _write_series(
    writer: Any, series: Series, picture: Picture, described: bool, from_exif: dict[int, Any]
) -> None:
    metadata = picture.metadata | series.metadata
    layout = Layout.of(metadata)
    tags = tiff_tags.unpack(metadata)
    samples = _sample_options(series, layout)
    if layout.kind == "pages":
        for number, page in enumerate(_stored_pages(series, layout)):
            own = tags[number] if number < len(tags) else []
            options = tiff_metadata.write_options(metadata, own, {} if number else from_exif)
            writer.write(page, metadata=None, **samples, **options)
        return
    own = tags[0] if tags else []
    options = tiff_metadata.write_options(metadata, own, from_exif)
    shape, axes = series.shape, series.axes
    if page_order(axes) != list(range(len(axes))):
        data: Any = series.to_array()
        if series.palette is None:
            samples = {"photometric": "minisblack"}
    else:
        data = _stored_pages(series, layout)
        if layout.planar and has_bands(axes):
            shape, axes = (*shape[:-3], shape[-1], *shape[-3:-1]), f"{axes[:-3]}SYX"
    items = None if described else _shaped_items(own) | {"axes": axes}
    writer.write(data, shape=shape, dtype=series.dtype, metadata=items, **samples, **options)


def _shaped_items(tags: list[Tag]) -> dict[str, Any]:
    texts = (tag.value.rstrip(b"\0") for tag in tags if tag.code == tiff_tags.SHAPED_ITEMS)
    return json.loads(next(texts, b"{}"))


def _sample_options(series: Series, layout: Layout) -> dict[str, Any]:
    photometric = layout.photometric
    if photometric is None:
        photometric = tiff_layout.evident_photometric(series)
    options: dict[str, Any] = {"photometric": photometric}
    if tiff_layout.band_count(series) > 1:
        options["planarconfig"] = "separate" if layout.planar else "contig"
        options["extrasamples"] = layout.extras or tiff_layout.evident_extras(series, photometric)
    if series.palette is not None:
        table = np.zeros((3, 256**series.dtype.itemsize), np.uint16)
        colours = series.palette[: table.shape[1], :3].T
        table[:, : colours.shape[1]] = colours * np.uint16(257 if colours.dtype == np.uint8 else 1)
        options["colormap"] = table
    return options


def _stored_pages(series: Series, layout: Layout) -> Iterator[np.ndarray]:
    for page in series.pages():
        if layout.photometric == tiff_layout.MIN_IS_WHITE:
            page = tiff_layout.negative(page)
        yield np.moveaxis(page, -1, 0) if layout.planar and page.ndim == 3 else page
