"""Where a file's bytes come from: memory, or a file of which only the parts needed are read."""

import os
import threading
import weakref
from pathlib import Path
from typing import IO, TypeAlias

from kohodec.errors import InputError

#: What users may give in place of a file's bytes.
Readable: TypeAlias = bytes | bytearray | memoryview | str | os.PathLike[str] | IO[bytes]


class FileBytes:
    """An open file from its present position on, which slices as `bytes` do, from any thread."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._turn = threading.Lock()
        self._start = file.tell()
        file.seek(0, os.SEEK_END)
        self._size = file.tell() - self._start
        file.seek(self._start)

    def __len__(self) -> int:
        return self._size

    def __getitem__(self, part: slice) -> bytes:
        start, stop, _ = part.indices(self._size)
        with self._turn:
            self._file.seek(self._start + start)
            data = self._file.read(max(stop - start, 0))
            self._file.seek(self._start)  # So that `info` and then `decode` may take one file.
        return data


Source: TypeAlias = bytes | FileBytes


def open_source(data: Readable) -> Source:
    """Return `data` as something to slice. A file opened here closes with its last reader."""
    if isinstance(data, bytes):
        return data
    if isinstance(data, str | os.PathLike):
        file = Path(data).open("rb")  # noqa: SIM115
        source = open_source(file)
        if isinstance(source, FileBytes):
            weakref.finalize(source, file.close)
        else:
            file.close()
        return source
    if hasattr(data, "read") and hasattr(data, "seekable"):
        return FileBytes(data) if data.seekable() else data.read()  # type: ignore[arg-type]
    try:
        return memoryview(data).tobytes()
    except TypeError:
        raise InputError(
            f"expected a .koh file's bytes, its path or the open file, not {type(data).__name__}"
        ) from None
