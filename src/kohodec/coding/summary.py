"""What a file says of itself, without any of its pages being read."""

import dataclasses
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from kohodec.container.header import VERSION, Role, SeriesEntry
from kohodec.container.reader import Reader
from kohodec.container.sections import parse_palette
from kohodec.picture import Metadata


@dataclasses.dataclass(frozen=True, eq=False)
class Info(Mapping[str, Any]):
    """The facts of a file, as `info.shape` or `info["shape"]`.

    The first five are those of the first series, which most files have only one of.
    """

    shape: tuple[int, ...]
    dtype: np.dtype
    axes: str
    alpha: bool
    palette: np.ndarray | None = dataclasses.field(repr=False)
    pages: int
    series: tuple[SeriesEntry, ...] = dataclasses.field(repr=False)
    method: str
    #: The hash of the network that decoding needs, if it needs one.
    network: str | None
    #: 0 if the file is exact, None if it has no such bound.
    max_error: float | None
    #: What `psnr=` promised, if the file was made so.
    psnr: float | None
    #: The sections of the picture and of its first series.
    metadata: Metadata = dataclasses.field(repr=False)
    #: What the writer left for itself.
    note: bytes = dataclasses.field(repr=False)
    version: int

    def __getitem__(self, name: str) -> Any:
        return vars(self)[name]

    def __iter__(self) -> Iterator[str]:
        return iter(vars(self))

    def __len__(self) -> int:
        return len(vars(self))


def summarise(reader: Reader) -> Info:
    header, metadata, palette, note = reader.header, {}, None, b""
    for section, content in reader.sections():
        if section.role == Role.METADATA and section.owner <= 1:
            metadata[section.name] = content
        elif section.role == Role.PALETTE and section.owner == 1:
            palette = parse_palette(section.name, content)
        elif section.role == Role.NOTE:
            note = content
    bound = header.max_error
    return Info(
        *header.series[0],
        palette=palette,
        pages=reader.page_count,
        series=header.series,
        method=header.method,
        network=header.network,
        max_error=int(bound) if bound is not None and bound % 1 == 0 else bound,
        psnr=header.psnr,
        metadata=metadata,
        note=note,
        version=VERSION,
    )
