"""A job that verifies a tree, and lists the sources that nothing in it stands for."""

import contextlib
from collections.abc import Iterator, Sequence
from pathlib import Path

from kohodec.jobs.job import Pool
from kohodec.jobs.ledger import Ledger
from kohodec.jobs.pictures import is_picture
from kohodec.jobs.task import Result, Status, Task, Work
from kohodec.jobs.walk import identity, walk
from kohodec.jobs.workers import Results


def _place(path: Path) -> str:
    """Two links to one picture are two sources, so they are told apart by path."""
    return str(path.absolute())


class Audit:
    def __init__(self, inputs: Sequence[Path], against: Path | None) -> None:
        self._inputs, self._against = inputs, against
        self._ledger = Ledger()
        self._ledger.extend(walk(inputs, [against] if against else []))

    def __len__(self) -> int:
        return len(self._ledger)

    def run(self, work: Work, pool: Pool) -> Results:
        results = pool.run(work, self._tasks(pool), len(self))
        with contextlib.closing(self._ledger), contextlib.closing(results):
            for result in results:
                if result.output:  # the original that it was compared with
                    self._ledger.claim(_place(result.output), result.source, is_input=False)
                yield result
            if self._against:
                yield from self._unmatched(self._against)

    def _tasks(self, pool: Pool) -> Iterator[Task | Result]:
        against = self._against
        is_pair = against is not None and not against.is_dir()
        for entry in self._ledger:
            if entry.error:
                yield Result(entry.path, Status.FAILED, error=entry.error)
            elif not entry.is_folder:
                original = entry.path if not against else against / entry.relative
                target = pool.path(against if against and is_pair else original)
                others = "fail" if entry.is_given and len(self._inputs) == 1 else "skip"
                yield Task(pool.path(entry.path), target, is_pair, entry.is_given, others)

    def _unmatched(self, against: Path) -> Iterator[Result]:
        with contextlib.closing(Ledger()) as sources:
            sources.extend(walk([against], self._inputs))
            folders = {identity(path if path.is_dir() else path.parent) for path in self._inputs}
            in_place = identity(against) in folders
            for entry in sources:
                if entry.error:
                    yield Result(entry.path, Status.FAILED, error=entry.error)
                elif entry.is_folder or self._ledger.claim_on(_place(entry.path)):
                    continue
                elif not in_place or is_picture(entry.path):  # Other files there need no output.
                    yield Result(entry.path, Status.MISSING)
