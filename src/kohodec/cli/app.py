"""Gathers the sub-commands, and turns whatever stops one into a line and an exit status."""

import contextlib
import logging
import os
import signal
import sys
import threading
import warnings
from collections.abc import Iterator, Sequence
from typing import Annotated

import typer

from kohodec.cli import compare, compress, decompress, experiments, info, train, verify
from kohodec.cli.console import complain
from kohodec.errors import KohodecError
from kohodec.jobs.task import explain

app = typer.Typer(add_completion=False, context_settings={"help_option_names": ["-h", "--help"]})
for command in (
    compress.compress,
    decompress.decompress,
    info.info,
    verify.verify,
    train.train,
    compare.compare,
    experiments.experiments,
):
    app.command()(command)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"kohodec {version('kohodec')}")
        raise typer.Exit


@app.callback()
def kohodec(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Compress pictures with Kohonen networks: small files, fast, with error bounds and 16 bits.

    The default method, mixture, is not the textbook Kohonen codec. That one is --method kohonen.
    """


def run(arguments: Sequence[str] | None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    try:
        with _own_messages_only(), _stopping_cleanly():
            status = app(arguments or ["--help"], prog_name="kohodec", standalone_mode=False)
            sys.stdout.flush()
    except typer.TyperException as error:
        context = getattr(error, "ctx", None)
        hint = f" (see {context.command_path} --help)" if context else ""
        complain(" ".join(error.format_message().split()).rstrip(".") + hint)
        return error.exit_code
    except BrokenPipeError:  # Whoever read our output has gone, and Python would flush it again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (KohodecError, OSError, MemoryError) as error:
        complain(explain(error))
        return 1
    return (status or 0) if arguments else 2


@contextlib.contextmanager
def _own_messages_only() -> Iterator[None]:
    """Libraries remark on odd files without naming them. What matters, we say ourselves."""
    logging.disable(logging.CRITICAL)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(logging.NOTSET)


@contextlib.contextmanager
def _stopping_cleanly() -> Iterator[None]:
    """Let a polite kill clear its drafts away, as Ctrl-C does."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, previous)
