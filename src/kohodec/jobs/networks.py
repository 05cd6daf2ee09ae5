"""A file is lost without its network, so a copy stays with the files and is looked for there."""

import functools
import os
import re
from pathlib import Path

from kohodec.coding.finder import load_network
from kohodec.jobs.drafts import write_whole
from kohodec.jobs.task import NETWORK_SUFFIX

_COPY_NAME = re.compile(rf"[0-9a-f]{{16}}{re.escape(NETWORK_SUFFIX)}")


def leave_copy(network: Path, folder: Path) -> Path:
    """The copy is named by its hash, so a file of that name with other bytes is only damaged."""
    copy = folder / f"{load_network(network).hash}{NETWORK_SUFFIX}"
    write_whole(copy, network.read_bytes(), force=True)
    return copy


def is_copy(path: Path) -> bool:
    return _COPY_NAME.fullmatch(path.name) is not None


def places_for(source: Path, given: Path | None) -> list[Path]:
    """Return where to look for a file's network: as told, beside the file, and above it."""
    folders = _folders_above(source.absolute().parent)
    if source.is_symlink():
        folders += _folders_above(source.resolve().parent)
    return [given, *folders] if given else list(folders)


@functools.lru_cache(64)
def _folders_above(folder: Path) -> tuple[Path, ...]:
    forms = (Path(os.path.normpath(folder)), folder.resolve())
    return tuple(dict.fromkeys(above for form in forms for above in (form, *form.parents)))
