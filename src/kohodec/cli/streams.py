"""Standard input and output, and pipes, stand in a job as temporary files."""

import contextlib
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from kohodec.cli.options import UsageError
from kohodec.files.formats import format_of_name
from kohodec.jobs.task import without_suffix
from kohodec.jobs.walk import Identity


@dataclass
class Ends:
    """What a command reads and writes, all as paths."""

    inputs: list[Path]
    output: Path | None = None
    output_is_file: bool = False
    to_stdout: bool = False
    #: The file behind standard input, which is an input like any other.
    redirected: Identity | None = None
    #: What to call the temporary files.
    names: dict[Path, str] = field(default_factory=dict)

    def name(self, path: Path) -> str:
        return self.names.get(path, str(path))

    @property
    def is_one_file(self) -> bool:
        return len(self.inputs) == 1 and not self.inputs[0].is_dir()


def _is_stream(name: str) -> bool:
    return name == "-" or Path(name).is_fifo() or Path(name).is_char_device()


@contextlib.contextmanager
def open_inputs(names: list[str]) -> Iterator[Ends]:
    ends = Ends([Path(name) for name in names])
    if "" in names:
        raise UsageError("an input is an empty word; write . for the current folder")
    if not any(map(_is_stream, names)):
        yield ends
        return
    if len(names) > 1:
        raise UsageError("standard input or a pipe must be the only input")
    with tempfile.TemporaryDirectory(prefix="kohodec-") as scratch, contextlib.ExitStack() as stack:
        stream = (
            sys.stdin.buffer if names == ["-"] else stack.enter_context(ends.inputs[0].open("rb"))
        )
        with contextlib.suppress(OSError):
            state = os.fstat(stream.fileno())
            ends.redirected = state.st_dev, state.st_ino
        ends.inputs = [Path(scratch, "stdin")]
        ends.names[ends.inputs[0]] = names[0]
        with ends.inputs[0].open("wb") as copy:
            shutil.copyfileobj(stream, copy)
        yield ends


@contextlib.contextmanager
def open_ends(names: list[str], output: str | None) -> Iterator[Ends]:
    """A stream's output goes to standard output unless `output` says otherwise."""
    if output == "":
        raise UsageError("-o is an empty word; write . for the current folder")
    to_stdout = output == "-" or (output is None and any(map(_is_stream, names)))
    if to_stdout and sys.stdout.isatty():
        raise UsageError("standard output is a terminal; redirect it, or name a file with -o")
    with open_inputs(names) as ends:
        if not to_stdout:
            if output is not None:
                ends.output, ends.output_is_file = Path(output), _names_a_file(output, ends)
            yield ends
            return
        if not ends.is_one_file:
            raise UsageError("standard output takes one file; give -o a folder")
        with tempfile.TemporaryDirectory(prefix="kohodec-") as scratch:
            ends.output, ends.output_is_file, ends.to_stdout = Path(scratch, "stdout"), True, True
            ends.names[ends.output] = "-"
            yield ends
            if ends.output.exists():
                with ends.output.open("rb") as finished:
                    shutil.copyfileobj(finished, sys.stdout.buffer)


def _names_a_file(output: str, ends: Ends) -> bool:
    path = Path(output)
    if path.is_dir() or output.endswith(("/", os.sep)):
        return False
    if not ends.is_one_file and (
        path.exists() or without_suffix(path.name) or format_of_name(path)
    ):
        raise UsageError(f"{output} names one file, but the inputs may be many; give -o a folder")
    return ends.is_one_file
