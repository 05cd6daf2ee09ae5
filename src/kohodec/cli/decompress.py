"""`kohodec decompress`."""

from pathlib import Path
from typing import Annotated, Any

from kohodec.cli import console, options
from kohodec.cli.options import FILES, UsageError, option


def decompress(
    inputs: Annotated[list[str], options.inputs(".koh files, folders, or - for standard input.")],
    output: options.Output = None,
    format_name: Annotated[
        str | None,
        option(
            "--format",
            panel=FILES,
            metavar="png",
            help="png, tif, npy, jpg, webp, avif, bmp, gif or pnm. "
            "The extension of a file given with -o chooses it too.",
        ),
    ] = None,
    network: options.NetworkToFind = None,
    region: Annotated[
        str | None,
        option("--region", metavar="L,T,R,B", help="Decode only this part of the stored pixels."),
    ] = None,
    shape: options.Shape = None,
    max_samples: options.MaxSamples = options.MAX_SAMPLES,
    force: options.Force = False,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    as_json: options.AsJson = False,
) -> int:
    """Restore pictures, with their metadata: a.png.koh becomes a.png, and a.jpg.koh a.jpg.png.

    Unless a format is named, the name keeps its own if that is lossless and holds the picture.
    Otherwise it gets .png or .tif.
    """
    from kohodec.cli.running import convert, pool_for
    from kohodec.cli.streams import open_ends
    from kohodec.jobs.decompress import Decompress
    from kohodec.jobs.opening import Opener
    from kohodec.jobs.task import without_suffix

    box, size = options.parse_region(region), options.parse_shape(shape)
    with open_ends(inputs, output) as ends:
        extension = _extension(format_name, ends.output if ends.output_is_file else None)
        pool = pool_for(ends, jobs, scheduler)
        opener = Opener(network and pool.path(network), box, size, max_samples)
        return convert(
            ends,
            Decompress(opener, extension, force),
            pool,
            is_for=lambda name: bool(without_suffix(name)),
            figures=_figures,
            force=force,
            as_json=as_json,
            network=network,
            leaves_network=False,
        )


def _extension(format_name: str | None, output: Path | None) -> str | None:
    from kohodec.files.write import writable_format

    asked = None if format_name is None else f".{format_name.lstrip('.').lower()}"
    named = output.suffix if output else ""
    with options.as_usage():
        formats = {writable_format(extension) for extension in (asked, named) if extension}
    if len(formats) > 1:
        raise UsageError(f"--format {format_name} does not fit the name {output}; drop one of them")
    return named or asked


def _figures(facts: dict[str, Any]) -> str:
    return " -> ".join(console.size_text(facts[name]) for name in ("bytes_before", "bytes_after"))
