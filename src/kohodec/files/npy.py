"""NumPy's `.npy`, page by page where the order of the axes allows it, and never through pickle."""

import math
from typing import BinaryIO

import numpy as np
from numpy.lib import format as npy

from kohodec.errors import InputError
from kohodec.files.reading import NoPictureError, Reading
from kohodec.picture import Picture, Series, check_axes, check_dtype, page_order


def default_axes(shape: tuple[int, ...]) -> str:
    """A last axis of at most 4 holds bands. Q, as in tifffile, is an axis of unknown meaning."""
    page = "YXC" if len(shape) > 2 and shape[-1] <= 4 else "YX"
    return page.rjust(len(shape), "Q")


def _is_in_page_order(axes: str) -> bool:
    return page_order(axes) == list(range(len(axes)))


def read(reading: Reading) -> Picture:
    file = reading.file
    old = npy.read_magic(file) == (1, 0)
    shape, fortran, dtype = (npy.read_array_header_1_0 if old else npy.read_array_header_2_0)(file)
    try:
        check_dtype(dtype)
        check_axes(shape, default_axes(shape) if len(shape) > 1 else None)
    except InputError as error:
        raise NoPictureError(str(error)) from None
    start = file.tell()
    if start + math.prod(shape) * dtype.itemsize > reading.size:
        raise ValueError("it is cut short")

    def read_samples(skipped: int, count: int) -> np.ndarray:
        samples = np.empty(count, dtype)
        file.seek(start + skipped * dtype.itemsize)
        if file.readinto(samples.view(np.uint8)) < samples.nbytes:  # type: ignore[attr-defined]
            raise InputError("it was cut short while it was being read")
        return samples

    def read_page(number: int) -> np.ndarray:
        count = math.prod(series.page_shape)
        return read_samples(number * count, count).reshape(series.page_shape)

    axes = check_axes(shape, reading.axes or default_axes(shape))
    series = Series(shape, dtype, axes, read_page)
    height, width, bands = (*series.page_shape, 1)[:3]
    reading.check_size(width, height, bands)
    if fortran or not _is_in_page_order(axes):
        samples = read_samples(0, math.prod(shape))
        series = Series.of(samples.reshape(shape, order="F" if fortran else "C"), axes)
    return reading.pick_page(Picture([series]))


def write(picture: Picture, file: BinaryIO) -> None:
    (series,) = picture.series
    header = {"descr": npy.dtype_to_descr(series.dtype), "fortran_order": False}
    npy.write_array_header_1_0(file, header | {"shape": series.shape})
    for part in series.pages() if _is_in_page_order(series.axes) else [series.to_array()]:
        file.write(np.ascontiguousarray(part, series.dtype).data)
