"""`kohodec compare`."""

from pathlib import Path
from typing import Annotated

from kohodec.classic.settings import METHODS
from kohodec.cli import console, options
from kohodec.cli.options import UsageError, option


def compare(
    inputs: Annotated[list[str], options.inputs("Pictures or folders.")],
    output: Annotated[
        Path,
        option(
            "-o", "--output", metavar="report.html", help="The page. Its JSON is written beside it."
        ),
    ],
    methods: Annotated[
        list[str] | None,
        option("--method", metavar="M", help="Add a classic method. May be given several times."),
    ] = None,
    effort: Annotated[
        int, option("-e", "--effort", min=1, max=5, metavar="N", help="1 to 5; 3 unless given.")
    ] = 3,
    limit: Annotated[
        int,
        option(
            "--limit",
            min=1,
            metavar="N",
            help="Sample at most this many pictures; 24 unless given.",
        ),
    ] = 24,
    force: Annotated[bool, option("--force", "-f", help="Replace an existing report.")] = False,
) -> int:
    """Show what you would gain on your pictures, beside JPEG, JPEG 2000, WebP and AVIF.

    The page is self-contained, and holds crops of the pictures.
    """
    from kohodec.cli.streams import open_inputs
    from kohodec.compare import write_report
    from kohodec.jobs.pictures import pictures_in

    for method in set(methods or ()) - set(METHODS):
        raise UsageError(f"no classic method is named {method!r}: use {', '.join(METHODS)}")
    with (
        open_inputs(inputs) as ends,
        console.announcing_compilation(),
        console.progress_bar("pictures") as progress,
    ):
        sources = [(entry.relative.as_posix(), entry.path) for entry in pictures_in(ends.inputs)]
        options.check_new(output, force, [path for _, path in sources])
        report = write_report(
            sources,
            output,
            methods=methods or (),
            effort=effort,
            limit=limit,
            progress=progress,
            note=console.note,
            force=force,
        )
    for line in report.summary().splitlines():
        console.say(line)
    return int(bool(report.skipped))
