"""Finding the files under the inputs, in memory that does not grow with their number."""

import os
import stat
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from kohodec.jobs.task import explain

DRAFT_SUFFIX = ".kohodec-part"

Identity = tuple[int, int]


class Entry(NamedTuple):
    """A file, an empty folder, or something that could not be read."""

    path: Path
    #: Its place in a mirrored tree. Several folders each keep their own name.
    relative: Path
    #: Which input it was found under.
    root: int
    is_given: bool = False
    is_folder: bool = False
    error: str | None = None


def identity(path: Path) -> Identity | None:
    """Return what a file is known by under all its names and links, if it exists."""
    try:
        state = path.stat()
    except OSError:
        return None
    return state.st_dev, state.st_ino


def walk(inputs: Sequence[Path], excluded: Sequence[Path] = ()) -> Iterator[Entry]:
    """Yield all that is under the inputs and not under an excluded folder, in no fixed order."""
    barred = {identity(folder) for folder in excluded}
    for root, path in enumerate(inputs):
        name = Path(os.path.abspath(path)).name  # noqa: PTH100 (a link keeps its own name)
        relative = Path() if len(inputs) == 1 and path.is_dir() else Path(name)
        yield from _visit(Entry(path, relative, root, is_given=True), barred)


def _visit(entry: Entry, barred: set[Identity | None]) -> Iterator[Entry]:
    """`barred` also holds the folders on the way here, so that a link to one makes no loop."""
    try:
        state = entry.path.stat()
        here = state.st_dev, state.st_ino
        if stat.S_ISREG(state.st_mode):
            yield entry
        elif not stat.S_ISDIR(state.st_mode):
            yield entry._replace(error="it is neither a file nor a folder")
        elif entry.is_given or here not in barred:
            yield from _visit_folder(entry, barred | {here})
    except OSError as error:
        yield entry._replace(error=explain(error, entry.path))


def _visit_folder(folder: Entry, barred: set[Identity | None]) -> Iterator[Entry]:
    is_empty = True
    with os.scandir(folder.path) as children:
        for child in children:
            is_empty = False
            if not child.name.endswith(DRAFT_SUFFIX):
                entry = Entry(folder.path / child.name, folder.relative / child.name, folder.root)
                yield from _visit(entry, barred)
    if is_empty:
        yield folder._replace(is_folder=True)
