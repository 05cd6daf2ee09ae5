"""`kohodec info`."""

import io
import json
from pathlib import Path
from typing import Annotated, Any

from kohodec.cli import console, options
from kohodec.cli.options import UsageError, option
from kohodec.errors import KohodecError


def info(
    inputs: Annotated[list[str], options.inputs(".koh files, folders, or - for standard input.")],
    as_json: Annotated[
        bool, option("--json", help="Print one line of JSON for each file.")
    ] = False,
    codebook: Annotated[
        Path | None,
        option(
            "--codebook",
            metavar="OUT.png",
            help="Draw a classic method's learnt blocks and its map of winners.",
        ),
    ] = None,
    shape: options.Shape = None,
    force: Annotated[bool, option("--force", "-f", help="Replace the codebook picture.")] = False,
) -> int:
    """Describe compressed files without decoding them."""
    from kohodec.cli.streams import open_inputs
    from kohodec.jobs.describe import describe
    from kohodec.jobs.pictures import files_in
    from kohodec.jobs.task import explain, without_suffix

    size, status = options.parse_shape(shape), 0
    with open_inputs(inputs) as ends:
        if codebook and not ends.is_one_file:
            raise UsageError("--codebook draws one file's codebook, but the inputs may be many")
        for entry in files_in(ends.inputs):
            if not (entry.is_given or entry.error or without_suffix(entry.path.name)):
                continue
            try:
                if entry.error:
                    raise KohodecError(entry.error)
                facts = {"file": ends.name(entry.path)} | describe(entry.path, size)
                if codebook:
                    _draw(entry.path, size, codebook, force)
            except (KohodecError, OSError) as error:
                console.complain(f"{ends.name(entry.path)}: {explain(error, entry.path)}")
                status = 1
            else:
                for line in [json.dumps(facts)] if as_json else _lines(facts):
                    console.say(line)
    return status


def _draw(source: Path, size: tuple[int, int] | None, target: Path, force: bool) -> None:
    from kohodec.files.write import write_file
    from kohodec.jobs.describe import codebook_of
    from kohodec.jobs.drafts import write_whole

    options.check_new(target, force, [source])
    content = io.BytesIO()
    with console.announcing_compilation():
        write_file(codebook_of(source, size), content, target.suffix)
    write_whole(target, content.getvalue(), force)


def _lines(facts: dict[str, Any]) -> list[str]:
    rows = [("size", f"{facts['size']:,} bytes, {facts['bpp']:.3f} bpp")]
    for series in facts["series"]:
        shape = " x ".join(map(str, series["shape"]))
        alpha = ", with alpha" * series["alpha"]
        rows.append(("shape", f"{shape} ({series['axes']}), {series['dtype']}{alpha}"))
    classic = facts.get("classic", {})
    total = sum(classic.get("bytes", {}).values())
    parts = (f"{name} {n:,} ({n / total:.0%})" for name, n in classic.get("bytes", {}).items())
    details = [f"{classic['neurons']} neurons"] if "neurons" in classic else []
    details += [f"{dead} more that never win"] if (dead := classic.get("dead_neurons")) else []
    details += [f"block {classic['block']}"] if classic else []
    details += [name.replace("_", " ") for name in ("spread", "as_published") if classic.get(name)]
    rows += [
        ("pages", facts["pages"] > 1 and facts["pages"]),
        ("palette", facts["palette"] and f"{facts['palette']} colours"),
        ("method", ", ".join([facts["method"], *details])),
        ("bytes", ", ".join(parts)),
        ("fidelity", _fidelity(facts)),
        ("network", facts["network"]),
        ("orientation", facts["orientation"] > 1 and facts["orientation"]),
        ("metadata", ", ".join(f"{name} ({size:,} B)" for name, size in facts["metadata"].items())),
        ("format", facts["version"]),
    ]
    return [facts["file"], *(f"  {name:<12}{value}" for name, value in rows if value)]


def _fidelity(facts: dict[str, Any]) -> str:
    if facts["max_error"] is not None:
        return f"max error {facts['max_error']:g}" if facts["max_error"] else "lossless"
    return f"PSNR at least {facts['psnr']:g} dB" if facts["psnr"] else "lossy"
