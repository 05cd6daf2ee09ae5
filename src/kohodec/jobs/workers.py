"""Where tasks run: in this thread, on this machine's threads, or on a Dask cluster."""

import collections
import contextlib
from collections.abc import Generator, Iterable
from typing import Any

from kohodec.errors import KohodecError
from kohodec.extras import require
from kohodec.jobs.drafts import discard, draft_path
from kohodec.jobs.task import Result, Status, Task, Work, attempt, failure

#: Tasks in flight for each thread, so that one slow file does not leave the others idle.
_AHEAD = 8
_CONNECT_SECONDS = 10

Results = Generator[Result, None, None]


def run_tasks(
    work: Work, items: Iterable[Task | Result], threads: int, scheduler: str | None = None
) -> Results:
    """Yield the result of each task, in order. An item that is a result already passes through.

    Closing the generator early cancels what has not begun, and removes the drafts of the rest.
    """
    if scheduler:
        yield from _on_cluster(work, items, scheduler)
    elif threads == 1:
        yield from (attempt(work, item) if isinstance(item, Task) else item for item in items)
    else:
        from concurrent.futures import ThreadPoolExecutor

        # Threads suffice, since the codecs release the GIL, and they share one warm start.
        pool = ThreadPoolExecutor(threads, "kohodec")
        yield from _in_order(pool, work, items, threads)


def _on_cluster(work: Work, items: Iterable[Task | Result], scheduler: str) -> Results:
    distributed = require("distributed", extra="dask")
    try:
        client = distributed.Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise KohodecError(
            f"no Dask scheduler answers at {scheduler} ({error}); check the address"
        ) from error
    with client:
        threads = sum(client.nthreads().values())
        yield from _in_order(client.get_executor(pure=False), work, items, max(threads, 8))


def _in_order(executor: Any, work: Work, items: Iterable[Task | Result], threads: int) -> Results:
    flying: collections.deque[tuple[Task | Result, Any]] = collections.deque()

    def land() -> Result:
        item, future = flying[0]
        result = item if isinstance(item, Result) else _result_of(item, future)
        flying.popleft()
        return result

    try:
        for item in items:
            future = executor.submit(attempt, work, item) if isinstance(item, Task) else None
            flying.append((item, future))
            if len(flying) >= _AHEAD * threads:
                yield land()
        while flying:
            yield land()
    finally:
        for _, future in flying:
            if future:
                future.cancel()
        with contextlib.suppress(KeyboardInterrupt):
            executor.shutdown(wait=True)
        for item, _ in flying:
            if isinstance(item, Task):
                discard(draft_path(item))


def _result_of(task: Task, future: Any) -> Result:
    """`attempt` raises nothing, so an error here is the cluster's."""
    try:
        return future.result()
    except Exception as error:
        discard(draft_path(task))
        if type(error).__name__ == "KilledWorker":
            text = "each worker that took it died; give the workers more memory"
            return Result(task.source, Status.FAILED, error=text)
        lost = KohodecError(f"the cluster failed ({error!r}); run the same command again to finish")
        result = failure(task.source, lost)
        result.is_fatal = True
        return result
