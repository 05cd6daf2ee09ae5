"""`kohodec experiments`."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from kohodec.cli import console, options
from kohodec.cli.options import option
from kohodec.errors import InputError


def experiments(
    output: Annotated[
        Path, option("-o", "--output", metavar="FOLDER", help="Gets index.html and the JSON.")
    ],
    inputs: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="INPUT",
            help="8-bit pictures or folders; the shipped photo unless given.",
            show_default=False,
        ),
    ] = None,
    quick: Annotated[
        bool, option("--quick", help="Fewer runs: about two minutes in place of up to thirty.")
    ] = False,
    seed: Annotated[int, option("--seed", min=0, metavar="N", help="0 unless given.")] = 0,
    force: Annotated[bool, option("--force", "-f", help="Replace earlier results.")] = False,
) -> int:
    """Test the published claims about the classic methods, and write tables and figures."""
    from kohodec.cli.streams import open_inputs
    from kohodec.experiments import run_experiments
    from kohodec.files.read import load_picture
    from kohodec.jobs.pictures import pictures_in
    from kohodec.jobs.plain import plain_pixels

    for name in ("index.html", "results.json"):
        options.check_new(output / name, force, [])
    pictures: dict[str, Any] = {}
    with open_inputs(inputs or []) as ends:
        for entry in pictures_in(ends.inputs):
            name = entry.relative.as_posix()
            name = f"{name} ({len(pictures) + 1})" if name in pictures else name
            try:
                pictures[name] = plain_pixels(load_picture(entry.path))
            except InputError as error:
                raise InputError(f"{ends.name(entry.path)}: {error}") from error
    if inputs and not pictures:
        raise InputError(f"there is no picture in {', '.join(inputs)}")
    with console.announcing_compilation():
        page = run_experiments(
            output,
            pictures,
            quick=quick,
            seed=seed,
            progress=lambda line: console.say(line, sys.stderr),
        )
    console.say(str(page))
    return 0
