"""Compressing one file of a job."""

import math
import os
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, BinaryIO

from kohodec import api
from kohodec.classic.settings import Progress
from kohodec.coding.finder import load_network
from kohodec.files.read import open_picture
from kohodec.files.reading import NoPictureError, Reading
from kohodec.files.tiff_layout import holds_data_bands
from kohodec.jobs import drafts, stamps
from kohodec.jobs.task import SUFFIX, TEXT_SUFFIX, Result, Status, Task, without_suffix
from kohodec.metadata.policy import apply_policy
from kohodec.picture import Picture


@dataclass(frozen=True)
class Compress:
    """The settings of a job. Called with a task, it leaves a draft of that task's output."""

    #: Without the network, which each worker loads from its file.
    options: api.Options = field(default_factory=api.Options)
    network: Path | None = None
    metadata: str = "safe"
    frame: int | None = None
    axes: str | None = None
    text: bool = False
    skip_if_larger: bool = False
    force: bool = False
    progress: Progress | None = None

    def __call__(self, task: Task) -> Result:
        suffix = "" if task.target_is_given else TEXT_SUFFIX if self.text else SUFFIX
        target = task.target.with_name(task.target.name + suffix)
        is_taken = os.path.lexists(target)
        options = self.options
        if self.network:
            options = replace(options, network=load_network(self.network))
        stamp = None
        if is_taken or (self.skip_if_larger and _copy_target(task).exists()):
            stamp = self._stamp(task, options)
            if done := self._already_done(task, target, stamp):
                return done
        with task.source.open("rb") as file:
            reading = Reading(file, self.frame, self.axes)
            try:
                picture = open_picture(reading, task.source.name)
            except NoPictureError as error:
                return drafts.pass_over(task, error)
            if is_taken and not (self.force or self.text or target == task.source):
                raise drafts.refusal(target)
            stamp = stamp or self._stamp(task, options)
            result = self._encode(task, picture, options, stamp)
        result.output = target
        result.notes += reading.notes
        if self.skip_if_larger and result.facts["larger"]:
            return self._keep_source(task, result, stamp)
        return result

    def _stamp(self, task: Task, options: api.Options) -> bytes:
        chosen = (
            *(options.quality, options.size, options.psnr, options.error_bound, options.effort),
            *(options.tune, options.classic, options.network and options.network.hash),
            *(self.metadata, self.frame, self.axes, self.text, self.skip_if_larger),
        )
        return stamps.stamp_of(task.source, repr(chosen))

    def _already_done(self, task: Task, target: Path, stamp: bytes) -> Result | None:
        if info := stamps.finished(target, stamp):
            facts = _sizes(task, target.stat().st_size) | {"network": info.network}
            return Result(task.source, Status.DONE, target, facts=facts)
        for output in (target, _copy_target(task)):
            if stamps.has_receipt(output, stamp):
                facts = _sizes(task, output.stat().st_size)
                return Result(task.source, Status.DONE, output, facts=facts)
        return None

    def _encode(self, task: Task, picture: Picture, options: api.Options, stamp: bytes) -> Result:
        picture, dropped = apply_policy(picture, "none" if self.text else self.metadata)
        has_target = options.has_lossy_target or options.error_bound is not None or options.classic
        is_data = not has_target and any(map(holds_data_bands, picture.series))
        if is_data:
            options = api.Options(lossless=True, effort=options.effort)
        notes: list[str] = []

        def write(file: BinaryIO) -> api.Outcome:
            if self.text:
                return self._write_text(picture, file, notes)
            return api.write_picture(
                picture,
                file,
                options,
                threads=task.threads,
                note=stamp,
                measure=True,
                progress=self.progress,
            )

        draft, outcome = drafts.write_draft(task, write)
        if self.text:
            stamps.leave_receipt(draft.path, stamp)
        if reason := "data of several bands" if is_data else outcome.reason:
            notes.append(f"coded losslessly, as it is {reason}")
        if dropped:
            hint = "" if self.text else " (--metadata all keeps everything)"
            notes.append(f"dropped its {', '.join(dropped)}{hint}")
        if options.classic and options.classic.note:
            notes.append(options.classic.note)
        facts = _sizes(task, outcome.size) | _figures(picture, outcome) | {"dropped": dropped}
        if options.network:
            facts["network"] = api.info(draft.path).network
        return Result(task.source, Status.WRITTEN, None, draft, facts, notes)

    def _write_text(self, picture: Picture, file: BinaryIO, notes: list[str]) -> api.Outcome:
        from kohodec.classic import text
        from kohodec.coding.distortion import page_distortion
        from kohodec.jobs.plain import plain_pixels

        assert self.options.classic
        pixels = plain_pixels(picture)
        content = text.encode_text(pixels, self.options.classic, self.progress)
        file.write(content)
        if picture.metadata.keys() - {"tiff"}:
            notes.append("the text format has no place for a colour space, and is turned upright")
        psnr = page_distortion(pixels, text.decode_text(content), False, 255).psnr
        return api.Outcome(len(content), psnr == math.inf, psnr, None)

    def _keep_source(self, task: Task, larger: Result, stamp: bytes) -> Result:
        assert larger.draft and larger.output
        drafts.discard(larger.draft.path)
        target = _copy_target(task)
        if target.exists() and target.samefile(task.source):
            result = Result(task.source, Status.SKIPPED)
            result.notes.append("left as it is, since it would have grown")
        else:
            result = drafts.copy(task, target)
            stamps.leave_receipt(result.draft.path if result.draft else target, stamp)
            result.notes.append("copied as it is, with all its metadata, since it would have grown")
        if larger.output.exists():
            result.notes.append("an earlier .koh file of it is still there, and is out of date")
        result.facts = _sizes(task, larger.facts["bytes_before"])
        return result


def _copy_target(task: Task) -> Path:
    """A copy keeps its source's extension, so that it never passes for a `.koh` file."""
    if not task.target_is_given:
        return task.target
    name = without_suffix(task.target.name) or task.target.name
    return task.target.with_name(name.removesuffix(task.source.suffix) + task.source.suffix)


def _sizes(task: Task, after: int) -> dict[str, Any]:
    before = task.source.stat().st_size
    return {
        "bytes_before": before,
        "bytes_after": after,
        "ratio": before / after,
        "larger": after > before,
    }


def _figures(picture: Picture, outcome: api.Outcome) -> dict[str, Any]:
    pixels = sum(one.page_count * math.prod(one.page_shape[:2]) for one in picture.series)
    raw = sum(math.prod(one.shape) * one.dtype.itemsize for one in picture.series)
    return {
        "raw_ratio": raw / outcome.size,
        "bpp": 8 * outcome.size / pixels,
        "psnr": outcome.psnr if outcome.psnr and math.isfinite(outcome.psnr) else None,
        "lossless": outcome.exact,
    }
