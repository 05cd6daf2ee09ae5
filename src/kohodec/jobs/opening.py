"""Opening a compressed file of either form: a `.koh` container, or the classic text format."""

from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from kohodec import api
from kohodec.container.header import SIGNATURE
from kohodec.errors import InputError
from kohodec.files.formats import HEAD_BYTES
from kohodec.jobs.networks import places_for
from kohodec.jobs.task import Task, without_suffix
from kohodec.picture import Picture


def _head(file: BinaryIO) -> bytes:
    head = file.read(HEAD_BYTES)
    file.seek(0)
    return head


def is_text(file: BinaryIO) -> bool:
    head = _head(file)
    if head.startswith(SIGNATURE):
        return False
    from kohodec.classic import text

    return text.is_text(head)


def is_compressed(task: Task, file: BinaryIO) -> bool:
    """In a folder the name decides, since a label file may look just like the text format."""
    if task.others == "fail" or without_suffix(task.source.name):
        return True
    return task.source_is_given and _head(file).startswith(SIGNATURE)


@dataclass(frozen=True)
class Opener:
    """How to decode the files of a job."""

    network: Path | None = None
    region: tuple[int, int, int, int] | None = None
    #: Width and height, for a text file that does not give them.
    size: tuple[int, int] | None = None
    max_samples: int = api.MAX_SAMPLES

    def open(self, task: Task, file: BinaryIO) -> Picture:
        """Return the picture, whose pages decode when they are read."""
        if is_text(file):
            return self._from_text(file.read())
        picture = api.read_picture(
            file,
            region=self.region,
            network=places_for(task.source, self.network),
            threads=task.threads,
            max_samples=self.max_samples,
        )
        if self.size:
            raise InputError("--shape is for the text format; a .koh file knows its own shape")
        return picture

    def _from_text(self, content: bytes) -> Picture:
        from kohodec.classic import text

        pixels = text.decode_text(content, self.size, max_samples=self.max_samples)
        height, width, bands = pixels.shape
        left, top, right, bottom = self.region or (0, 0, width, height)
        if right > width or bottom > height:
            raise InputError(f"the region reaches outside the picture, which is {width}x{height}")
        return Picture.of(pixels[top:bottom, left:right, 0 if bands == 1 else slice(None)])
