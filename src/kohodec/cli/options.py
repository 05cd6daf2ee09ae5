"""The options that several sub-commands share, and the parsing of their values."""

import contextlib
import re
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Any

import typer

from kohodec.errors import InputError

_SIZE = re.compile(r"(\d+\.?\d*|\.\d+) ?(?:([kmgt])(i?))?b?", re.IGNORECASE)


class UsageError(typer.BadParameter):
    """The command line is wrong, whatever the files hold."""

    def format_message(self) -> str:
        return self.message


@contextlib.contextmanager
def as_usage() -> Iterator[None]:
    """The library checks the settings. Say what it finds in the names of the options."""
    try:
        yield
    except InputError as error:
        names = r"\b(quality|size|psnr|max_error|lossless|effort|tune|network|as_published)\b(?!')"
        text = str(error).replace(", which takes a kohodec.Classic", "")
        raise UsageError(
            re.sub(names, lambda name: f"--{name[0]}".replace("_", "-"), text)
        ) from None


def option(*names: str, panel: str | None = None, **details: Any) -> Any:
    return typer.Option(*names, rich_help_panel=panel, show_default=False, **details)


def inputs(text: str) -> Any:
    return typer.Argument(metavar="INPUT", help=text, show_default=False)


FILES, RUNNING = "Files", "Running"

Output = Annotated[
    str | None,
    option(
        "-o",
        "--output",
        panel=FILES,
        metavar="OUT",
        help="A file, a folder to mirror the inputs under, or - for standard output. "
        "Unless given, each output goes beside its source.",
    ),
]
Force = Annotated[
    bool,
    option(
        "--force",
        "-f",
        panel=FILES,
        help="Replace outputs that exist, but never an input. One that was already made from this "
        "source with these settings is kept, so that a stopped job resumes.",
    ),
]
Frame = Annotated[
    int | None,
    option(
        "--frame",
        panel=FILES,
        min=0,
        metavar="N",
        help="Take only this frame of an animation, or page of a stack, counted from 0.",
    ),
]
Axes = Annotated[
    str | None,
    option("--axes", panel=FILES, metavar="ZYX", help="The axes of the arrays in .npy files."),
]
Jobs = Annotated[
    int | None,
    option(
        "-j", "--jobs", panel=RUNNING, min=1, metavar="N", help="Threads; all cores unless given."
    ),
]
Scheduler = Annotated[
    str | None,
    option(
        "--scheduler",
        panel=RUNNING,
        metavar="ADDRESS",
        help="Run on this Dask cluster, whose workers see the files under the same paths.",
    ),
]
AsJson = Annotated[bool, option("--json", panel=RUNNING, help="Print the results as JSON.")]
NetworkToFind = Annotated[
    Path | None,
    option(
        "--network",
        metavar="FILE",
        help="The .kohnet file, or its folder, if it is not beside the input, in a folder above "
        "it or in a folder of KOHODEC_NETWORKS.",
    ),
]
Shape = Annotated[
    str | None,
    option(
        "--shape", metavar="WxH", help="The size of a text file's picture, if it has no # line."
    ),
]
MaxSamples = Annotated[
    int,
    option(
        "--max-samples",
        min=1,
        metavar="N",
        help="Refuse a page of more samples; 2^30 unless given.",
    ),
]
MAX_SAMPLES = 1 << 30


def parse_size(text: str | None) -> int | None:
    if text is None:
        return None
    if not (match := _SIZE.fullmatch(text.strip())):
        raise UsageError(f"--size takes bytes, such as 50000, 50kB or 1.5MiB, not {text!r}")
    number, prefix, binary = match.groups()
    power = "kmgt".index(prefix.lower()) + 1 if prefix else 0
    return int(Decimal(number) * (1024 if binary else 1000) ** power)


def parse_shape(text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    if not (match := re.fullmatch(r"([1-9]\d*)[xX]([1-9]\d*)", text)):
        raise UsageError(f"--shape takes a width and a height, such as 768x512, not {text!r}")
    return int(match[1]), int(match[2])


def parse_region(text: str | None) -> tuple[int, int, int, int] | None:
    if text is None:
        return None
    if re.fullmatch(r"\d+(, ?\d+){3}", text):
        left, top, right, bottom = map(int, text.split(","))
        if left < right and top < bottom:
            return left, top, right, bottom
    raise UsageError(f"--region takes left,top,right,bottom, such as 0,0,256,256, not {text!r}")


def check_new(target: Path, force: bool, sources: list[Path]) -> None:
    """For commands with one output: refuse it before the work and not after."""
    if not target.exists():
        return
    if target.is_dir():
        raise InputError(f"{target} is a folder; give -o the name of a file")
    if any(source.exists() and source.samefile(target) for source in sources):
        raise InputError(f"{target} is also an input; choose another output")
    if not force:
        raise InputError(f"{target} exists; replace it with --force, or choose another output")
