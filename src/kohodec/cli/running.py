"""What `compress` and `decompress` do alike once their settings are known."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from kohodec.cli.console import announcing_compilation
from kohodec.cli.options import UsageError
from kohodec.cli.report import Report
from kohodec.cli.streams import Ends
from kohodec.jobs.job import Job, Pool
from kohodec.jobs.task import Work
from kohodec.jobs.walk import identity


def pool_for(ends: Ends, jobs: int | None, scheduler: str | None) -> Pool:
    if scheduler is not None and jobs is not None:
        raise UsageError("-j does not apply with --scheduler: the cluster has its own threads")
    if scheduler is not None and ends.names:
        raise UsageError("a cluster cannot use standard input or output; name the files")
    if scheduler == "":
        raise UsageError("--scheduler needs an address, such as tcp://scheduler:8786")
    return Pool(jobs, scheduler)


def convert(
    ends: Ends,
    work: Work,
    pool: Pool,
    *,
    is_for: Callable[[str], bool],
    figures: Callable[[dict[str, Any]], str],
    force: bool,
    as_json: bool,
    network: Path | None,
    leaves_network: bool,
) -> int:
    if as_json and ends.to_stdout:
        raise UsageError("--json and the output cannot both go to standard output")
    job = Job(ends.inputs, ends.output, ends.output_is_file, is_for, force)
    job.protect(ends.redirected, Path("-"))
    if network:
        job.protect(identity(network), network)
    results = job.run(work, pool, network if leaves_network and not ends.to_stdout else None)
    with announcing_compilation():
        return Report(ends, as_json, figures).follow(results, len(job))
