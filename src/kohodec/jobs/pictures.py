"""The pictures among some inputs, for the commands that only read."""

import contextlib
from collections.abc import Iterator, Sequence
from pathlib import Path

from kohodec.errors import InputError
from kohodec.files.formats import HEAD_BYTES, format_of_name, identify
from kohodec.files.read import open_picture
from kohodec.files.reading import NoPictureError, Reading
from kohodec.jobs.ledger import Ledger
from kohodec.jobs.walk import Entry, walk


def is_picture(path: Path) -> bool:
    """Whether a file is a picture by its name or content. One that we cannot read may be."""
    with contextlib.suppress(OSError), path.open("rb") as file:
        found = identify(file.read(HEAD_BYTES), path.name)
        if found not in ("NPY", "PNM"):  # These two may also be tables of labels.
            return bool(found or format_of_name(path))
        try:
            open_picture(Reading(file), path.name)
        except InputError as error:
            return not isinstance(error, NoPictureError)
    return True


def files_in(inputs: Sequence[Path]) -> Iterator[Entry]:
    """Yield the files and the errors under the inputs, in a fixed order."""
    with contextlib.closing(Ledger()) as ledger:
        ledger.extend(walk(inputs))
        yield from (entry for entry in ledger if not entry.is_folder)


def pictures_in(inputs: Sequence[Path]) -> Iterator[Entry]:
    for entry in files_in(inputs):
        if entry.error and entry.is_given:
            raise InputError(f"{entry.path}: {entry.error}")
        if not entry.error and (entry.is_given or is_picture(entry.path)):
            yield entry
