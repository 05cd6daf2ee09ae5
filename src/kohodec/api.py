"""The public functions: arrays to bytes and back, and pictures to files page by page."""

import os
import sys
from typing import IO, TYPE_CHECKING

import numpy as np

from kohodec.classic.settings import Classic, Progress
from kohodec.coding.finder import Places, load_network
from kohodec.coding.options import Options, check_flag, check_number
from kohodec.coding.page_decoder import MAX_SAMPLES
from kohodec.coding.picture_decoder import Decoder, Region, classic_data
from kohodec.coding.picture_encoder import Encoder, Outcome
from kohodec.coding.small import decode_small
from kohodec.coding.summary import Info, summarise
from kohodec.container.reader import Reader
from kohodec.container.source import Readable
from kohodec.errors import InputError
from kohodec.metadata.policy import check_policy
from kohodec.mixture.network import Network
from kohodec.picture import Picture, check_axes

if TYPE_CHECKING:
    from PIL.Image import Image

__all__ = [
    "MAX_SAMPLES",
    "Info",
    "Options",
    "Outcome",
    "classic_payload",
    "decode",
    "encode",
    "info",
    "read_picture",
    "write_picture",
]


def encode(
    image: "np.ndarray | Image",
    quality: float | None = None,
    *,
    size: int | None = None,
    psnr: float | None = None,
    max_error: float | None = None,
    lossless: bool = False,
    fill_value: float | None = None,
    effort: int | None = None,
    tune: str | None = None,
    axes: str | None = None,
    alpha: bool | None = None,
    metadata: str = "safe",
    network: Network | str | os.PathLike[str] | None = None,
    method: str | Classic = "mixture",
    threads: int | None = None,
) -> bytes:
    """Compress an array or a PIL image to the bytes of a `.koh` file.

    Give at most one of `quality`, `size`, `psnr`, `max_error` and `lossless`. With none, an
    ordinary 8-bit picture gets quality 75, and all other data is kept exact.

    Args:
        image: uint8, uint16, int16, bool or float samples in any memory layout. Never changed.
        quality: 0 to 100. Palette pictures and masks of up to 64 colours stay exact.
        size: At most this many bytes.
        psnr: At least this many dB. The peak is 255 for uint8, else the data's range.
        max_error: No sample is further off than this, however often it is coded again.
        lossless: Keep every bit.
        fill_value: A value that `max_error` leaves exact, such as a mark for missing data.
        effort: 1 (fastest) to 5 (smallest); 3 unless given.
        tune: "visual" (the default for 8-bit pictures) or "psnr".
        axes: Such as "ZYX" or "TCZYX". Needed unless the shape is (H, W) or (H, W, 1 to 4).
        alpha: Whether the last band is transparency. A PIL image's mode says so unless given.
        metadata: What to keep of a PIL image's metadata: "safe", "all" or "none".
        network: A network from `train`, or its file. Decoding will need it too.
        method: "mixture", the name of a classic method, or a `Classic` with its settings.
        threads: All usable cores unless given. The bytes do not depend on it.
    """
    own = None if network is None else load_network(network)
    options = Options(
        quality, size, psnr, max_error, lossless, fill_value, effort, tune, own, method
    )
    check_number("threads", threads, 1, whole=True)
    parts: list[bytes] = []
    Encoder(as_picture(image, axes, alpha, metadata), options, threads, b"", False).write(
        parts.append
    )
    return b"".join(parts)


def decode(
    data: Readable,
    *,
    region: Region | None = None,
    page: int | None = None,
    network: Places = None,
    threads: int | None = None,
    max_samples: int = MAX_SAMPLES,
) -> np.ndarray:
    """Return the array in a `.koh` file, with the shape and type that it went in with.

    Args:
        data: The file's bytes, its path, or the open file. Only the parts needed are read.
        region: `(left, top, right, bottom)`: return just that slice, from just its tiles.
        page: Return one page of a stack, counted from 0 with the last of its axes fastest.
        network: If the file has its own: the network, its file or folder, or a list of such
            places. The folders in the variable `KOHODEC_NETWORKS` are searched last.
        threads: All usable cores unless given. The pixels do not depend on it.
        max_samples: Refuse to allocate a larger result.
    """
    reader = _open(data, threads, max_samples)
    if region is page is None and (small := decode_small(reader, network, max_samples)) is not None:
        return small
    decoder = Decoder(reader, region, network, threads, max_samples)
    if page is None:
        return decoder.array()
    check_number("page", page, 0, whole=True)
    return decoder.page(int(page))


def info(data: Readable) -> Info:
    """Describe a `.koh` file from its header and metadata, without reading any pixels."""
    return summarise(Reader(data))


def write_picture(
    picture: Picture,
    file: IO[bytes],
    options: Options | None = None,
    *,
    threads: int | None = None,
    note: bytes = b"",
    measure: bool = False,
    progress: Progress | None = None,
) -> Outcome:
    """Write a picture to an open file or pipe, holding only a few pages at a time.

    `note` comes back as `info(...).note`. With `measure` the outcome has the PSNR. `progress` is
    told how the training of a classic method goes.
    """
    check_number("threads", threads, 1, whole=True)
    return Encoder(picture, options or Options(), threads, note, measure).write(
        file.write, progress
    )


def read_picture(
    data: Readable,
    *,
    region: Region | None = None,
    network: Places = None,
    threads: int | None = None,
    max_samples: int = MAX_SAMPLES,
) -> Picture:
    """Open a file with its metadata. Pages decode when read, and `max_samples` is for each."""
    reader = _open(data, threads, max_samples)
    return Decoder(reader, region, network, threads, max_samples).picture()


def classic_payload(data: Readable) -> bytes:
    """Return what a classic method stored in a file, for `kohodec.classic` to describe or draw."""
    reader = Reader(data)
    if reader.header.method == "mixture":
        raise InputError("the file has no codebook of its own: it was not made by a classic method")
    return classic_data(reader.page(0))


def as_picture(
    image: "np.ndarray | Image", axes: str | None, alpha: bool | None, metadata: str
) -> Picture:
    """Return what `encode` was given as a picture, without copying an array."""
    check_flag("alpha", alpha)
    check_policy(metadata)
    pillow = sys.modules.get("PIL.Image")  # Whoever has an image has imported it.
    if pillow is not None and isinstance(image, pillow.Image):
        from kohodec.metadata.pil import from_pil

        picture = from_pil(image, metadata)
        series = picture.series[0]
        if check_axes(series.shape, axes) != series.axes:
            raise InputError(f"axes={axes!r} does not apply: this PIL image is {series.axes!r}")
        series.alpha = series.alpha if alpha is None else bool(alpha)
        return picture
    if isinstance(image, np.ma.MaskedArray):
        raise InputError("a masked array would lose its mask; encode its .filled(value) instead")
    if not hasattr(image, "__array__"):
        raise InputError(f"image must be a NumPy array or a PIL image, not {type(image).__name__}")
    return Picture.of(np.asarray(image), axes, alpha=bool(alpha))


def _open(data: Readable, threads: int | None, max_samples: int) -> Reader:
    check_number("threads", threads, 1, whole=True)
    if max_samples is not MAX_SAMPLES:
        check_number("max_samples", max_samples, 1, whole=True)
    return Reader(data)
