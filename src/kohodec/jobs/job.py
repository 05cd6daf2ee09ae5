"""A job that turns inputs into outputs: where each goes, and which may take its final name."""

import contextlib
import functools
import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from kohodec.errors import InputError, KohodecError
from kohodec.jobs import drafts, networks
from kohodec.jobs.ledger import Ledger
from kohodec.jobs.task import Result, Status, Task, Work, failure
from kohodec.jobs.walk import Entry, Identity, identity, walk
from kohodec.jobs.workers import Results, run_tasks
from kohodec.native.threads import usable_cores


@dataclass(frozen=True)
class Pool:
    """What a job runs on."""

    threads: int | None = None
    scheduler: str | None = None

    def run(self, work: Work, items: Iterator[Task | Result], count: int) -> Results:
        """Share the threads among the files first, and within each file if some are left."""
        threads = self.threads or usable_cores()
        at_once = max(1, min(threads, count))
        within = 1 if self.scheduler else threads // at_once
        items = (
            item._replace(threads=within) if isinstance(item, Task) else item for item in items
        )
        return run_tasks(work, items, at_once, self.scheduler)

    def path(self, path: Path) -> Path:
        """A cluster's workers have working folders of their own."""
        return path.absolute() if self.scheduler else path


class Job:
    """Lists its inputs when it is made, so that no output of its own is ever taken for one."""

    def __init__(
        self,
        inputs: Sequence[Path],
        output: Path | None,
        output_is_file: bool,
        is_for: Callable[[str], bool],
        force: bool = False,
    ) -> None:
        """Where outputs go beside their sources, `is_for` picks a folder's files by name."""
        self._inputs, self._output, self._output_is_file = inputs, output, output_is_file
        self._force = force
        self._ledger = Ledger()
        self._folders_with_network: set[Path] = set()
        if output and len(inputs) == 1 and inputs[0].is_dir() and _same(inputs[0], output):
            self._output = output = None
        self._tops = {top.absolute(): top for top in ([output] if output else inputs)}
        real_folder = functools.lru_cache(64)(os.path.realpath)
        for entry in walk(inputs, [output] if output else []):
            folder, name = os.path.split(entry.path)
            if output or entry.is_given or entry.error or is_for(name):
                place = entry.relative if output else ""
                self._ledger.add(entry, f"{real_folder(folder)}/{name}/{place}")
                self.protect(identity(entry.path), entry.path)

    def __len__(self) -> int:
        return len(self._ledger)

    def protect(self, file: Identity | None, name: Path) -> None:
        self._ledger.claim(file, name, is_input=True)

    def run(self, work: Work, pool: Pool, network: Path | None = None) -> Results:
        """Yield each file's result once its output has its final name.

        Workers only write drafts. Names are given here, in a fixed order, so that no race decides
        which of two inputs gets an output that both would have.
        """
        results = pool.run(work, self._tasks(pool), len(self))
        with contextlib.closing(self._ledger), contextlib.closing(results):
            for result in results:
                try:
                    self._publish(result, network)
                except (KohodecError, OSError) as error:
                    yield failure(result.source, error)
                else:
                    yield result

    def _tasks(self, pool: Pool) -> Iterator[Task | Result]:
        for entry in self._ledger:
            if entry.error:
                yield Result(entry.path, Status.FAILED, error=entry.error)
            elif not entry.is_folder:
                source, target = pool.path(entry.path), pool.path(self._target(entry))
                yield Task(
                    source, target, self._output_is_file, entry.is_given, self._others(entry)
                )
            elif self._output:
                with contextlib.suppress(OSError):
                    self._target(entry).mkdir(parents=True, exist_ok=True)

    def _target(self, entry: Entry) -> Path:
        if self._output is None:
            return entry.path
        return self._output if self._output_is_file else self._output / entry.relative

    def _others(self, entry: Entry) -> str:
        if entry.is_given and (self._output is None or len(self._inputs) == 1):
            return "fail"
        return "copy" if self._output else "skip"

    def _publish(self, result: Result, network: Path | None) -> None:
        if result.output is None:
            return
        is_renamed = False
        try:
            self._check_unclaimed(result, result.output)
            if network and result.facts.get("network"):
                self._leave_network(network, result)
            if result.draft:
                is_renamed = drafts.publish(result.draft, result.output, self._force)
                result.status = result.status if is_renamed else Status.DONE
        finally:
            if result.draft and not is_renamed:
                drafts.discard(result.draft.path)
        self._ledger.claim(identity(result.output), result.source, is_input=False)

    def _check_unclaimed(self, result: Result, output: Path) -> None:
        """Files are known by inode, which sees through links and through names' case."""
        existing = identity(output)
        claim = existing and self._ledger.claim_on(existing)
        if not claim:
            return
        owner, is_input = claim
        if not is_input:
            raise InputError(f"{output} is already the output of {owner}; rename one of the two")
        if result.draft or not _same(result.source, output):
            raise InputError(f"its output {output} is also an input; choose another one with -o")

    def _leave_network(self, network: Path, result: Result) -> None:
        """Before the first file that needs it, so that not even a kill leaves one without."""
        assert result.output
        above = result.output.absolute().parents
        folder = next((self._tops[top] for top in above if top in self._tops), result.output.parent)
        if folder not in self._folders_with_network:
            copy = networks.leave_copy(network, folder)
            self._folders_with_network.add(folder)
            result.notes.append(f"keep {copy} with the output, which cannot be decoded without it")


def _same(first: Path, second: Path) -> bool:
    return identity(first) is not None and identity(first) == identity(second)
