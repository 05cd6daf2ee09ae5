"""The `kohodec` command. Each sub-command imports what it needs only when it runs."""

import gc
import threading
from collections.abc import Sequence

_START_SECONDS = 1


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit status. With no arguments given, it owns the process."""
    if arguments is None:
        _rest_the_collector()
    from kohodec.cli.app import run

    status = run(arguments)
    if arguments is None:
        gc.freeze()
    return status


def _rest_the_collector() -> None:
    """Searching fresh imports for garbage, at start and at exit, is a quarter of a short run."""
    gc.disable()
    alarm = threading.Timer(_START_SECONDS, gc.enable)
    alarm.daemon = True
    alarm.start()
