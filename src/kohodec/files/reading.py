"""What the reader of every format is given, and the checks that they share."""

import contextlib
import errno
import io
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import BinaryIO

from kohodec.errors import InputError, KohodecError
from kohodec.metadata.sections import TIFF_TAGS
from kohodec.picture import Picture, Series

#: The most samples in one page, which is also what `decode` accepts unless it is told otherwise.
MAX_PAGE_SAMPLES = 1 << 30
#: Above this many pixels, a page must be backed by a file of a believable size.
_LARGE_PAGE = 1 << 26
#: Deflate packs at most 1,032 bytes into one, and a byte holds at most 8 pixels.
_MOST_PIXELS_PER_BYTE = 8 * 1032


class NoPictureError(InputError):
    """A file is sound, as far as we know, but is something other than a picture."""


@dataclass(slots=True)
class Reading:
    """One file being read."""

    file: BinaryIO
    #: Which frame of an animation, or page of a stack, to take alone; from 0.
    frame: int | None = None
    #: The axes of a `.npy` array.
    axes: str | None = None
    #: Gets a line for each part of the file that does not reach the picture as it was.
    notes: list[str] = field(default_factory=list)

    @property
    def size(self) -> int:
        position = self.file.tell()
        size = self.file.seek(0, io.SEEK_END)
        self.file.seek(position)
        return size

    def content(self) -> bytes:
        self.file.seek(0)
        return self.file.read()

    def check_size(
        self, width: int, height: int, bands: int, pixels_per_byte: int = _MOST_PIXELS_PER_BYTE
    ) -> None:
        """Refuse a page before any memory is spent on it."""
        pixels = width * height
        if pixels > max(_LARGE_PAGE, self.size * pixels_per_byte):
            raise InputError(
                f"it claims {width}x{height} pixels in only {self.size} bytes, so it is damaged"
            )
        if pixels * bands > MAX_PAGE_SAMPLES:
            raise InputError(
                f"a page of {width}x{height}x{bands} is past the limit of 2^30 samples; "
                "cut it into parts"
            )

    def pick_frame(self, count: int, what: str = "is an animation of {} frames") -> int:
        if count > 1 and self.frame is None:
            raise InputError(f"it {what.format(count)}; pick one with --frame 0 to {count - 1}")
        if (self.frame or 0) >= count:
            raise InputError(f"it has no frame {self.frame}; the last one is --frame {count - 1}")
        return self.frame or 0

    def pick_page(self, picture: Picture) -> Picture:
        """Return a stack whole, or only the page that `frame` names."""
        if self.frame is None or (self.frame, picture.page_count) == (0, 1):
            return picture
        number = self.pick_frame(picture.page_count)
        for series in picture.series:
            if number < series.page_count:
                break
            number -= series.page_count
        pixels = series.read_page(number)
        # The tags describe the whole stack, and would be false of one page.
        metadata = dict(series.metadata)
        if metadata.pop(TIFF_TAGS, None):
            self.notes.append("the TIFF tags of the stack are not kept with one page of it")
        axes = "YXS"[: pixels.ndim]
        page = Series.of(
            pixels, axes, alpha=series.alpha, palette=series.palette, metadata=metadata
        )
        return Picture([page], picture.metadata)


@contextlib.contextmanager
def blaming_the_file(format_name: str) -> Iterator[None]:
    """Libraries raise errors of every type for a damaged file. Turn them into ours."""
    try:
        yield
    except (KohodecError, MemoryError):
        raise
    except Exception as error:
        if isinstance(error, OSError) and error.errno not in (None, errno.EINVAL):  # a wild seek
            raise
        cause = " ".join(str(error).split()) or type(error).__name__
        raise InputError(
            f"the {format_name} data is damaged or of a kind that cannot be read ({cause})"
        ) from error
