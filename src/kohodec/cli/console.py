"""Lines for people: results on standard output; progress, notes and errors on standard error."""

import contextlib
import shutil
import sys
import threading
from collections.abc import Callable, Iterator
from typing import Any, TextIO

_bars: list[Any] = []


def printable(text: object) -> str:
    """A file's name may hold line breaks, terminal codes or bytes that are no text."""
    shown = str(text)
    if shown.isprintable():
        return shown
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in shown)


def say(line: str, stream: TextIO | None = None) -> None:
    stream = stream or sys.stdout
    encoding = stream.encoding or "utf-8"
    line = printable(line).encode(encoding, "backslashreplace").decode(encoding)
    if _bars:
        _bars[-1].write(line, stream)
    else:
        stream.write(f"{line}\n")


def note(line: str) -> None:
    sys.stdout.flush()  # Both streams may go to one log.
    say(f"note: {line}", sys.stderr)


def complain(line: str) -> None:
    sys.stdout.flush()
    say(f"error: {line}", sys.stderr)


def count_of(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def size_text(size: float) -> str:
    for unit in ("B", "kB", "MB", "GB"):
        if size < 999.95:
            return f"{size:.{unit != 'B':d}f} {unit}"
        size /= 1000
    return f"{size:,.1f} TB"


@contextlib.contextmanager
def progress_bar(unit: str, wanted: bool = True) -> Iterator[Callable[[int, int], None]]:
    """Yield a function of the steps done and the steps in all. Only a terminal gets a bar."""
    if not (wanted and sys.stderr.isatty()):
        yield lambda done, total: None
        return
    from tqdm import tqdm

    def advance(done: int, total: int) -> None:
        bar.total = total
        bar.update(done - bar.n)

    # A terminal may report no size, as in a container, and tqdm would then draw nothing.
    columns, lines = shutil.get_terminal_size()
    with tqdm(unit=f" {unit}", leave=False, ncols=columns - 1, nrows=lines) as bar:
        _bars.append(bar)
        try:
            yield advance
        finally:
            _bars.pop()


@contextlib.contextmanager
def announcing_compilation() -> Iterator[None]:
    """Explain the wait of a first run, once, however many kernels and threads there are."""
    from kohodec.native.cache import compile_listeners

    first = threading.Lock()

    def announce() -> None:
        if first.acquire(blocking=False):
            note("compiling for this machine, once; later runs start at once")

    compile_listeners.append(announce)
    try:
        yield
    finally:
        compile_listeners.remove(announce)
