"""Outputs are written under a hidden name, and get their final one only when they are whole."""

import contextlib
import filecmp
import hashlib
import os
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO, TypeVar

from kohodec.errors import InputError
from kohodec.jobs.task import Draft, Result, Status, Task
from kohodec.jobs.walk import DRAFT_SUFFIX

Value = TypeVar("Value")


def draft_path(task: Task) -> Path:
    """The name is the same in every run, so that the next one clears what a kill left behind."""
    names = os.fsencode(f"{os.path.abspath(task.source)}\0{task.target.name}")  # noqa: PTH100
    return task.target.with_name(f".{hashlib.sha256(names).hexdigest()[:16]}{DRAFT_SUFFIX}")


def _identity(path: Path) -> tuple[int, int, int]:
    state = path.stat()
    return state.st_ino, state.st_size, state.st_mtime_ns


def _create(path: Path, mode: int) -> BinaryIO:
    """Always make a new file, so that nothing is written through a link of that name."""

    def create() -> BinaryIO:
        return open(path, "x+b", opener=lambda name, flags: os.open(name, flags, mode))

    try:
        return create()
    except (FileNotFoundError, FileExistsError):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True)
        return create()


def write_draft(task: Task, write: Callable[[BinaryIO], Value]) -> tuple[Draft, Value]:
    """Write beside the target, with the source's dates, and readable by no more people than it."""
    path, before = draft_path(task), task.source.stat()
    mode = before.st_mode & 0o777 | 0o600
    try:
        with _create(path, mode) as file:
            value = write(file)
        if _identity(task.source)[1:] != (before.st_size, before.st_mtime_ns):
            raise InputError("it changed while it was being read; run the command again")
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
        return Draft(path, _identity(path)), value
    except BaseException:
        discard(path)
        raise


def discard(path: Path) -> None:
    with contextlib.suppress(OSError):
        path.unlink()


def same_content(first: Path, second: Path) -> bool:
    filecmp.clear_cache()  # It trusts sizes and dates, and we copy dates.
    return first.is_file() and second.is_file() and filecmp.cmp(first, second, shallow=False)


def copy(task: Task, target: Path) -> Result:
    if same_content(task.source, target):
        return Result(task.source, Status.DONE, target)
    with task.source.open("rb") as source:
        draft, _ = write_draft(task, lambda file: shutil.copyfileobj(source, file))
    return Result(task.source, Status.COPIED, target, draft)


def pass_over(task: Task, error: Exception) -> Result:
    """Deal with a file that the job is not for."""
    if task.others == "fail":
        raise error
    return copy(task, task.target) if task.others == "copy" else Result(task.source, Status.SKIPPED)


def refusal(target: Path) -> InputError:
    return InputError(
        f"{target} exists, and was not made from this source with these settings; "
        "replace it with --force, or choose another output with -o"
    )


def publish(draft: Draft, target: Path, force: bool) -> bool:
    """Give a draft its final name. Return False, and leave it, if the same bytes are there."""
    if os.path.lexists(target):
        if target.exists() and not target.is_file():
            raise InputError(f"{target} exists and is not a plain file; choose another output")
        if same_content(draft.path, target):
            return False
        if not force:
            raise refusal(target)
    if _identity(draft.path) != draft.identity:
        raise InputError(f"another command is writing {target} too; run one at a time")
    draft.path.replace(target)
    return True


def write_whole(target: Path, content: bytes, force: bool) -> None:
    """Write a file that has no single source, such as a network or a figure."""
    path = draft_path(Task(Path(str(os.getpid())), target))
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        path.write_bytes(content)
        publish(Draft(path, _identity(path)), target, force)
    finally:
        discard(path)
