"""Telling whether an output was made from this very source, with these very settings.

A `.koh` file carries its stamp. Other formats have no place for one, so they get a receipt in an
extended attribute. Where the system has none, they are made again and compared.
"""

import contextlib
import hashlib
import os
from pathlib import Path

from kohodec import api
from kohodec.container.reader import Reader
from kohodec.errors import KohodecError

_SOURCE_BYTES, _SETTINGS_BYTES = 6, 4
_ATTRIBUTE = "user.kohodec.receipt"


def _digest(path: Path) -> bytes:
    """`hashlib.file_digest` clears a buffer for longer than it takes to hash a thumbnail."""
    digest = hashlib.sha256()
    with path.open("rb", buffering=0) as file:
        while block := file.read(1 << 16):
            digest.update(block)
    return digest.digest()


def stamp_of(source: Path, settings: str) -> bytes:
    chosen = hashlib.sha256(settings.encode()).digest()
    return _digest(source)[:_SOURCE_BYTES] + chosen[:_SETTINGS_BYTES]


def names_source(stamp: bytes, source: Path) -> bool | None:
    """Whether a file with this stamp was made from `source`; None if it has no stamp."""
    if len(stamp) != _SOURCE_BYTES + _SETTINGS_BYTES:
        return None
    return stamp[:_SOURCE_BYTES] == _digest(source)[:_SOURCE_BYTES]


def finished(target: Path, stamp: bytes) -> api.Info | None:
    """Describe `target` if it is a `.koh` file with this stamp, and every checksum in it holds."""
    if not target.is_file():
        return None
    with contextlib.suppress(KohodecError, OSError), target.open("rb") as file:
        info = api.info(file)
        if info.note == stamp:
            reader = Reader(file)
            for page in map(reader.page, range(reader.page_count)):
                for position in range(len(page.modes)):
                    page.tile_data(position)
            return info
    return None


def _receipt(output: Path, stamp: bytes) -> bytes:
    return stamp + _digest(output)[:8]


def leave_receipt(output: Path, stamp: bytes) -> None:
    if hasattr(os, "setxattr"):
        with contextlib.suppress(OSError):
            os.setxattr(output, _ATTRIBUTE, _receipt(output, stamp))


def has_receipt(output: Path, stamp: bytes) -> bool:
    if hasattr(os, "getxattr"):
        with contextlib.suppress(OSError):
            return os.getxattr(output, _ATTRIBUTE) == _receipt(output, stamp)
    return False
