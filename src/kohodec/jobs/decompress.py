"""Decompressing one file of a job."""

from dataclasses import dataclass, field
from pathlib import Path

from kohodec import api
from kohodec.errors import FormatError, InputError
from kohodec.files.formats import format_of_name
from kohodec.files.write import default_extension, restored_name, write_file
from kohodec.jobs import drafts, networks, stamps
from kohodec.jobs.opening import Opener, is_compressed, is_text
from kohodec.jobs.task import Result, Status, Task, without_suffix
from kohodec.metadata import sections
from kohodec.picture import Picture


@dataclass(frozen=True)
class Decompress:
    """The settings of a job. Called with a task, it leaves a draft of that task's output."""

    opener: Opener = field(default_factory=Opener)
    #: Of the format to write, such as ".png". None picks one that holds the picture.
    extension: str | None = None
    force: bool = False

    def __call__(self, task: Task) -> Result:
        with task.source.open("rb") as file:
            if not is_compressed(task, file):
                if networks.is_copy(task.source):  # It is ours, and no part of the data set.
                    return Result(task.source, Status.SKIPPED)
                return drafts.pass_over(task, FormatError("this is not a .koh file"))
            picture = self.opener.open(task, file)
            target, extension = self._target(task, picture)
            chosen = (extension, self.opener.region, self.opener.size)
            stamp = stamps.stamp_of(task.source, repr(chosen))
            result = Result(task.source, Status.DONE, target)
            if not stamps.has_receipt(target, stamp):
                notes = _fit_tags_to_region(picture) if self.opener.region else []
                draft, more = drafts.write_draft(
                    task, lambda to: write_file(picture, to, extension)
                )
                if not self.force and _would_alter_original(task, draft.path, target):
                    drafts.discard(draft.path)
                    raise InputError(
                        f"{target} is the original that it was made from; "
                        "choose another output with -o"
                    )
                stamps.leave_receipt(draft.path, stamp)
                result = Result(task.source, Status.WRITTEN, target, draft, notes=notes + more)
        written = result.draft.path if result.draft else target
        result.facts = {
            "bytes_before": task.source.stat().st_size,
            "bytes_after": written.stat().st_size,
        }
        return result

    def _target(self, task: Task, picture: Picture) -> tuple[Path, str]:
        if task.target_is_given:
            return task.target, self.extension or default_extension(picture)
        name = without_suffix(task.target.name) or task.target.name
        if self.extension is None:
            name = restored_name(name, picture)
        elif format_of_name(name) != format_of_name(f"a{self.extension}"):
            name += self.extension
        target = task.target.with_name(name)
        return target, target.suffix


def _would_alter_original(task: Task, draft: Path, target: Path) -> bool:
    """The usual advice for an output that exists, --force, would here lose what was not kept."""
    if not target.is_file() or drafts.same_content(draft, target):
        return False
    with task.source.open("rb") as file:
        return not is_text(file) and bool(stamps.names_source(api.info(file).note, target))


def _fit_tags_to_region(picture: Picture) -> list[str]:
    notes = []
    for series in picture.series:
        if sections.TIFF_TAGS in series.metadata:
            from kohodec.files.tiff_metadata import for_region

            height, width = series.page_shape[:2]
            series.metadata, was_placed = for_region(series.metadata, width, height)
            if was_placed:
                notes = ["its georeferencing is dropped, since it does not fit a region"]
    return notes
