"""The one way in which work is spread over cores.

Threads live for one call only, so there is no pool for a forked child to inherit half of, and
any number of callers may be at work at once.
"""

import os
import threading
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def usable_cores() -> int:
    """Return how many cores this process may run on."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def run_parallel(
    function: Callable[[Item], Result], items: Sequence[Item], threads: int | None
) -> list[Result]:
    """Return `function` of each item, in order, using up to `threads` (None: all usable cores).

    The caller is one of the threads. After an error no new item starts, and the error of the
    earliest item is raised, as it would be on one thread.
    """
    count = 1 if len(items) < 2 else min(threads or usable_cores(), len(items))
    if count == 1:
        return [function(item) for item in items]

    results: list[Any] = [None] * len(items)
    errors: dict[int, BaseException] = {}
    waiting = iter(range(len(items)))
    turn = threading.Lock()

    def work() -> None:
        while not errors:
            with turn:
                index = next(waiting, None)
            if index is None:
                return
            try:
                results[index] = function(items[index])
            except BaseException as error:
                errors[index] = error

    helpers = [threading.Thread(target=work, name="kohodec") for _ in range(count - 1)]
    try:
        for helper in helpers:
            helper.start()
        work()
        for helper in helpers:
            helper.join()
    except BaseException as interruption:  # Ctrl-C between items must stop the helpers too.
        errors[-1] = interruption
    if errors:
        interruptions = [error for error in errors.values() if not isinstance(error, Exception)]
        raise interruptions[0] if interruptions else errors[min(errors)]
    return results
