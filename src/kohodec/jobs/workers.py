"""Where tasks run: in this thread, on this machine's threads, or on a Dask cluster."""

import collections
import contextlib
import itertools
import uuid
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from kohodec.errors import KohodecError
from kohodec.extras import require
from kohodec.jobs.drafts import discard, draft_path
from kohodec.jobs.task import Result, Status, Task, Work, attempt

#: Tasks in flight for each thread, so that one slow file does not leave the others idle.
_AHEAD = 8
_CONNECT_SECONDS = 10
_LOST = "the cluster failed ({!r}); run the same command again to finish"
#: Workers may join after the job starts, and an adaptive cluster waits for tasks to start any.
_LEAST_CLUSTER_THREADS = 8

Results = Generator[Result, None, None]


def run_tasks(
    work: Work, items: Iterable[Task | Result], threads: int, scheduler: str | None = None
) -> Results:
    """Yield the result of each task, in order. An item that is a result already passes through.

    Closing the generator early cancels what has not begun, and removes the drafts of the rest.
    """
    if scheduler:
        yield from _in_order(_Cluster(scheduler), work, items)
    elif threads > 1:
        yield from _in_order(_Threads(threads), work, items)
    else:
        yield from (attempt(work, item) if isinstance(item, Task) else item for item in items)


class _Threads:
    """Threads suffice, since the codecs release the GIL, and they share one warm start."""

    def __init__(self, threads: int) -> None:
        self.threads = threads
        self._pool = ThreadPoolExecutor(threads, "kohodec")

    def submit(self, work: Work, task: Task) -> Any:
        return self._pool.submit(attempt, work, task)

    def collect(self, futures: list[Any]) -> Iterable[Any]:
        return (future.result() for future in futures)

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)


def _attempt_unless_collected(work: Work, task: Task, job: str, number: int) -> Result | None:
    """Dask runs a finished task again if its worker dies before it hears that we have the result.

    That run must not touch the draft, which we may be renaming.
    """
    client = require("distributed", extra="dask").get_client()
    return None if number <= client.get_metadata(job, -1) else attempt(work, task)


class _Cluster:
    def __init__(self, scheduler: str) -> None:
        distributed = require("distributed", extra="dask")
        try:
            self._client = distributed.Client(
                scheduler, timeout=_CONNECT_SECONDS, set_as_default=False
            )
        except (OSError, ValueError) as error:
            raise KohodecError(
                f"no Dask scheduler answers at {scheduler} ({error}); check the address"
            ) from error
        self.threads = max(sum(self._client.nthreads().values()), _LEAST_CLUSTER_THREADS)
        self._job, self._numbers = f"kohodec-{uuid.uuid4().hex}", itertools.count()
        self._submitted: dict[str, tuple[int, Work, Task]] = {}

    def submit(self, work: Work, task: Task) -> Any:
        number = next(self._numbers)
        try:
            future = self._client.submit(
                _attempt_unless_collected, work, task, self._job, number, pure=False
            )
        except Exception as error:
            raise KohodecError(_LOST.format(error)) from error
        self._submitted[future.key] = number, work, task
        return future

    def collect(self, futures: list[Any]) -> list[Any]:
        """Fetch results in one trip. `attempt` raises nothing, so an error is the cluster's."""
        if not futures:
            return []
        submitted = [self._submitted.pop(future.key) for future in futures]
        try:
            futures[0].exception()  # Waits for it. The others have finished.
            self._client.set_metadata(self._job, submitted[-1][0])
            outcomes = self._gather(futures)
            for place, (_, work, task) in enumerate(submitted):
                if outcomes[place] is None:  # Its worker died just before we fetched it.
                    again = self._client.submit(attempt, work, task, pure=False)
                    (outcomes[place],) = self._gather([again])
        except Exception as error:
            return [error] * len(futures)
        return outcomes

    def _gather(self, futures: list[Any]) -> list[Any]:
        try:
            return self._client.gather(futures)
        except Exception as error:
            if len(futures) == 1:
                return [error]
            return [self._gather([future])[0] for future in futures]
        finally:
            for future in futures:
                future.release()

    def close(self) -> None:
        self._client.close()


def _in_order(pool: _Threads | _Cluster, work: Work, items: Iterable[Task | Result]) -> Results:
    flying: collections.deque[tuple[Task | Result, Any]] = collections.deque()

    def land() -> Iterator[Result]:
        """Wait for the first in flight, and take with it those behind it that have finished."""
        behind = itertools.islice(flying, 1, None)
        ready = [flying[0], *itertools.takewhile(lambda one: not one[1] or one[1].done(), behind)]
        outcomes = iter(pool.collect([future for _, future in ready if future]))
        for item, _ in ready:
            yield item if isinstance(item, Result) else _as_result(item, next(outcomes))
            flying.popleft()

    try:
        for item in items:
            flying.append((item, pool.submit(work, item) if isinstance(item, Task) else None))
            if len(flying) >= _AHEAD * pool.threads:
                yield from land()
        while flying:
            yield from land()
    finally:
        with contextlib.suppress(KeyboardInterrupt):
            pool.close()
        for item, _ in flying:
            if isinstance(item, Task):
                discard(draft_path(item))


def _as_result(task: Task, outcome: Result | Exception) -> Result:
    if isinstance(outcome, Result):
        return outcome
    discard(draft_path(task))
    if type(outcome).__name__ == "KilledWorker":
        text = "each worker that took it died; give the workers more memory"
        return Result(task.source, Status.FAILED, error=text)
    return Result(task.source, Status.FAILED, error=_LOST.format(outcome), is_fatal=True)
