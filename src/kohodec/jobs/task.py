"""One file's share of a job, and what came of it. Both travel to and from a cluster's workers."""

import errno
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Any, NamedTuple

from kohodec.errors import KohodecError

SUFFIX = ".koh"
TEXT_SUFFIX = ".koh.txt"
NETWORK_SUFFIX = ".kohnet"


class Task(NamedTuple):
    source: Path
    #: The source's counterpart in the other tree, before its extension is changed.
    target: Path
    #: Whether the user gave `target` itself, so that it is used as it stands.
    target_is_given: bool = False
    #: Whether the user gave `source` itself, and it was not found in a folder.
    source_is_given: bool = False
    #: What becomes of a file that the job is not for: "copy", "skip" or "fail".
    others: str = "fail"
    #: The threads that this one file may use.
    threads: int = 1


class Status(StrEnum):
    WRITTEN = "written"
    COPIED = "copied"
    DONE = "already done"
    SKIPPED = "skipped"
    VERIFIED = "verified"
    MISSING = "no output"
    FAILED = "failed"


class Draft(NamedTuple):
    """A finished output that does not have its final name yet."""

    path: Path
    #: Its inode, size and date, to be sure that it is still ours when it is renamed.
    identity: tuple[int, int, int]


@dataclass(slots=True)
class Result:
    source: Path
    status: Status
    output: Path | None = None
    draft: Draft | None = None
    #: Figures, by the names that `--json` gives them.
    facts: dict[str, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    error: str | None = None
    #: Whether the error would meet every later file too.
    is_fatal: bool = False


Work = Callable[[Task], Result]


def attempt(work: Work, task: Task) -> Result:
    """Do one task. Whatever goes wrong becomes its result, so that the rest go on."""
    try:
        return work(task)
    except Exception as error:
        return failure(task.source, error)


def failure(source: Path, error: Exception) -> Result:
    is_full = isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)
    return Result(source, Status.FAILED, error=explain(error, source), is_fatal=is_full)


def explain(error: Exception, source: Path | None = None) -> str:
    """Return an error's cause, and its remedy where we know one, in one line."""
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        text = "the disk is full; make room, then run the same command again to finish"
    elif isinstance(error, OSError):
        other = error.filename2 or error.filename
        place = f" ({other})" if other and str(other) != str(source) else ""
        text = f"{error.strerror or error}{place}"
    elif isinstance(error, MemoryError):
        text = "there is not enough memory; try fewer files at once with -j 1"
    elif isinstance(error, KohodecError):
        text = str(error)
    else:
        text = f"unexpected {type(error).__name__}: {error}; please report this"
    return " ".join(text.splitlines())


def without_suffix(name: str) -> str | None:
    """Return the name that a compressed file was made from, or None for any other name."""
    for suffix in (SUFFIX, TEXT_SUFFIX):
        if name.lower().endswith(suffix) and len(name) > len(suffix):
            return name[: -len(suffix)]
    return None
