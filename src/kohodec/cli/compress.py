"""`kohodec compress`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal

from kohodec.classic.settings import METHODS, Classic
from kohodec.cli import console, options
from kohodec.cli.options import FILES, UsageError, option

_TARGET = "Target: give at most one"
_CODING = "Coding"
_CLASSIC = "Classic methods"


def compress(
    inputs: Annotated[list[str], options.inputs("Pictures, folders, or - for standard input.")],
    output: options.Output = None,
    quality: Annotated[
        float | None,
        option("-q", "--quality", panel=_TARGET, metavar="N", help="0 to 100; 75 unless given."),
    ] = None,
    size: Annotated[
        str | None,
        option("--size", panel=_TARGET, metavar="50kB", help="At most this size for each file."),
    ] = None,
    psnr: Annotated[
        float | None, option("--psnr", panel=_TARGET, metavar="DB", help="At least this PSNR.")
    ] = None,
    max_error: Annotated[
        float | None,
        option(
            "--max-error",
            panel=_TARGET,
            metavar="N",
            help="No sample further off than this, in the data's own units.",
        ),
    ] = None,
    lossless: Annotated[bool, option("--lossless", panel=_TARGET, help="Keep every bit.")] = False,
    effort: Annotated[
        int | None,
        option(
            "-e",
            "--effort",
            panel=_CODING,
            metavar="N",
            help="1 (fastest) to 5 (smallest); 3 unless given.",
        ),
    ] = None,
    tune: Annotated[
        Literal["visual", "psnr"] | None,
        option("--tune", panel=_CODING, help="Unless given, visual for 8-bit pictures, else psnr."),
    ] = None,
    network: Annotated[
        Path | None,
        option(
            "--network",
            panel=_CODING,
            metavar="FILE",
            help="A .kohnet file from kohodec train. A copy is left with the output.",
        ),
    ] = None,
    metadata: Annotated[
        Literal["safe", "all", "none"] | None,
        option(
            "--metadata",
            panel=FILES,
            help="safe, the default, keeps colour, calibration, time and exposure, and drops "
            "location, owner and serial numbers. none keeps only what shows the picture.",
        ),
    ] = None,
    frame: options.Frame = None,
    axes: options.Axes = None,
    skip_if_larger: Annotated[
        bool,
        option("--skip-if-larger", panel=FILES, help="Copy a source that would grow, unchanged."),
    ] = False,
    force: options.Force = False,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    as_json: options.AsJson = False,
    method: Annotated[
        str,
        option(
            "--method",
            panel=_CLASSIC,
            metavar="M",
            help=f"In place of mixture, for 8-bit grey and RGB: {', '.join(METHODS)}.",
        ),
    ] = "mixture",
    neurons: Annotated[
        int | None,
        option(
            "--neurons",
            panel=_CLASSIC,
            metavar="N",
            help="256 unless given; 16 for bottleneck and rbf.",
        ),
    ] = None,
    block: Annotated[
        int | None,
        option("--block", panel=_CLASSIC, metavar="B", help="The side of a block; 8 unless given."),
    ] = None,
    epochs: Annotated[
        int | None, option("--epochs", panel=_CLASSIC, metavar="N", help="Passes of training.")
    ] = None,
    rate: Annotated[
        float | None, option("--rate", panel=_CLASSIC, metavar="R", help="The first learning rate.")
    ] = None,
    seed: Annotated[
        int | None, option("--seed", panel=_CLASSIC, metavar="N", help="0 unless given.")
    ] = None,
    spread: Annotated[
        bool,
        option("--spread", panel=_CLASSIC, help="Store each winner's dispersion, to add grain."),
    ] = False,
    as_published: Annotated[
        bool,
        option(
            "--as-published",
            panel=_CLASSIC,
            help="Train unit by the original recipe, which loses brightness.",
        ),
    ] = False,
    text: Annotated[
        bool, option("--text", panel=_CLASSIC, help="Write plain text, as a.png.koh.txt.")
    ] = False,
) -> int:
    """Compress pictures, or whole folders: a.jpg becomes a.jpg.koh.

    With no target, ordinary 8-bit pictures get quality 75. Palette pictures, masks, stacks and
    deeper or many-band data are kept exact. Run a stopped job again to finish it.

    The default method, mixture, is not the textbook Kohonen codec. That one is --method kohonen.
    """
    from kohodec.api import Options
    from kohodec.cli.running import convert, pool_for
    from kohodec.cli.streams import open_ends
    from kohodec.coding.finder import load_network
    from kohodec.jobs.compress import Compress
    from kohodec.jobs.task import without_suffix

    flags = {"spread": spread or None, "as_published": as_published or None, "text": text or None}
    numbers = {"neurons": neurons, "block": block, "epochs": epochs, "rate": rate, "seed": seed}
    with options.as_usage():
        classic = _classic(method, numbers | flags)
        settings = Options(
            quality=quality,
            size=options.parse_size(size),
            psnr=psnr,
            max_error=max_error,
            lossless=lossless,
            effort=effort,
            tune=tune,
            method=classic,
        )
        if network:
            replace(settings, network=load_network(network))  # to check that it applies
    if text and metadata:
        raise UsageError("--metadata does not apply with --text, which holds none")
    with (
        open_ends(inputs, output) as ends,
        console.progress_bar("steps", bool(classic) and ends.is_one_file) as progress,
    ):
        if skip_if_larger and ends.names:
            raise UsageError("--skip-if-larger does not apply to standard input or output")
        pool = pool_for(ends, jobs, scheduler)
        work = Compress(
            options=settings,
            network=network and pool.path(network),
            metadata=metadata or "safe",
            frame=frame,
            axes=axes,
            text=text,
            skip_if_larger=skip_if_larger,
            force=force,
            progress=None if scheduler else progress,
        )
        if network and ends.to_stdout:
            console.note(f"keep {network}: the output cannot be decoded without it")
        return convert(
            ends,
            work,
            pool,
            is_for=lambda name: not without_suffix(name),
            figures=_figures,
            force=force,
            as_json=as_json,
            network=network,
            leaves_network=True,
        )


def _classic(method: str, settings: dict[str, Any]) -> Classic | None:
    given = {name: value for name, value in settings.items() if value is not None}
    if method == "mixture":
        for name in given:
            flag = name.replace("_", "-")
            raise UsageError(f"--{flag} is for the classic methods; choose one with --method")
        return None
    as_text = given.pop("text", False)
    classic = Classic(method, **given)
    if as_text and not classic.has_table:
        raise UsageError(f"--text holds a table of blocks, which {method} does not have")
    return classic


def _figures(facts: dict[str, Any]) -> str:
    before, after = (console.size_text(facts[name]) for name in ("bytes_before", "bytes_after"))
    fidelity = "lossless" if facts["lossless"] else f"PSNR {facts['psnr'] or float('inf'):.2f} dB"
    return (
        f"{before} -> {after}, ratio {facts['ratio']:.2f} ({facts['raw_ratio']:.1f} to raw), "
        f"{facts['bpp']:.3f} bpp, {fidelity}{', larger than the source' * facts['larger']}"
    )
