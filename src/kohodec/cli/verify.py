"""`kohodec verify`."""

from pathlib import Path
from typing import Annotated, Any

from kohodec.cli import console, options
from kohodec.cli.options import UsageError, option
from kohodec.errors import InputError


def verify(
    inputs: Annotated[list[str], options.inputs(".koh files, folders, or - for standard input.")],
    against: Annotated[
        Path | None,
        option(
            "--against",
            metavar="SOURCE",
            help="The original file or folder. Checks each bound against it, and lists the "
            "sources that have no output.",
        ),
    ] = None,
    network: options.NetworkToFind = None,
    frame: options.Frame = None,
    shape: options.Shape = None,
    max_samples: options.MaxSamples = options.MAX_SAMPLES,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    as_json: options.AsJson = False,
) -> int:
    """Decode everything, and check checksums and networks. Writes nothing.

    With --against, exit status 0 is the proof to have before you delete the originals.
    """
    from kohodec.cli.report import Report
    from kohodec.cli.running import pool_for
    from kohodec.cli.streams import open_inputs
    from kohodec.jobs.audit import Audit
    from kohodec.jobs.opening import Opener
    from kohodec.jobs.task import Status
    from kohodec.jobs.verify import Verify

    size = options.parse_shape(shape)
    if frame is not None and not against:
        raise UsageError("--frame picks a frame of the source, so it needs --against")
    if against and not against.exists():
        raise InputError(f"{against}: no such file or folder")
    with open_inputs(inputs) as ends, console.announcing_compilation():
        if against and not against.is_dir() and not ends.is_one_file:
            raise UsageError("--against names one file, but the inputs may be many")
        pool = pool_for(ends, jobs, scheduler)
        opener = Opener(network and pool.path(network), None, size, max_samples)
        audit, report = Audit(ends.inputs, against), Report(ends, as_json, _figures)
        status = report.follow(audit.run(Verify(opener, bool(against), frame), pool), len(audit))
    if not status and not report.count(Status.VERIFIED):
        raise InputError(f"there is no .koh file to verify in {', '.join(inputs)}")
    return status


def _figures(facts: dict[str, Any]) -> str:
    if "copy" in facts:
        return "ok, a true copy"
    if "max_error" not in facts:
        return "ok"
    if facts["max_error"] == 0:
        return "ok, exact"
    psnr = f"PSNR {facts['psnr'] or float('inf'):.2f} dB"
    if facts["bound"] is None:
        return f"ok, lossy, {psnr}"
    return f"ok, off by at most {facts['max_error']:g} of the {facts['bound']:g} allowed, {psnr}"
