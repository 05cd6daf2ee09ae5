"""Checking one compressed file, alone or against its source."""

import errno
import math
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from kohodec import api
from kohodec.coding import distortion
from kohodec.errors import InputError
from kohodec.files.read import open_picture
from kohodec.files.reading import Reading
from kohodec.jobs import drafts, networks, stamps
from kohodec.jobs.opening import Opener, is_compressed, is_text
from kohodec.jobs.plain import plain_pixels
from kohodec.jobs.task import NETWORK_SUFFIX, Result, Status, Task, without_suffix
from kohodec.metadata import sections
from kohodec.metadata.policy import apply_policy
from kohodec.mixture.network import Network
from kohodec.picture import Picture, Series

#: Unrelated photos lie about 10 dB apart, and quality 0 gives over 20.
_LEAST_LIKENESS_DB = 15


@dataclass(frozen=True)
class Verify:
    """The settings of a job. Each task has the file to check, with the original as its target."""

    opener: Opener = field(default_factory=Opener)
    against: bool = False
    frame: int | None = None

    def __call__(self, task: Task) -> Result:
        result = self._check(task)
        if self.against and result.status == Status.VERIFIED:
            _flush(task.source)
        return result

    def _check(self, task: Task) -> Result:
        with task.source.open("rb") as file:
            if task.source.suffix == NETWORK_SUFFIX or not is_compressed(task, file):
                return self._check_other(task)
            info = None if is_text(file) else api.info(file)
            is_alike = self.against and drafts.same_content(task.source, task.target)
            if is_alike and not task.source.samefile(task.target):
                return self._check_other(task)  # It was among the sources, and was copied.
            picture = self.opener.open(task, file)
            if self.against:
                return self._compare(task, picture, info)
            for _ in picture.pages():
                pass
        return Result(task.source, Status.VERIFIED)

    def _check_other(self, task: Task) -> Result:
        is_network = task.source.suffix == NETWORK_SUFFIX
        if is_network:
            found = Network.load(task.source).hash
            if networks.is_copy(task.source) and found != task.source.stem:
                raise InputError(f"it holds the network {found}, not the one that it is named for")
        if not self.against or not task.target.is_file() or task.source.samefile(task.target):
            return Result(task.source, Status.VERIFIED if is_network else Status.SKIPPED)
        if not drafts.same_content(task.source, task.target):
            error = f"it differs from its source {task.target}; compress again with --force"
            return Result(task.source, Status.FAILED, task.target, error=error)
        return Result(task.source, Status.VERIFIED, task.target, facts={"copy": True})

    def _compare(self, task: Task, decoded: Picture, info: api.Info | None) -> Result:
        original = original_of(task)
        if not original.is_file():
            raise InputError(f"its source {original} is not there")
        with original.open("rb") as file:
            reading = Reading(file, self.frame, decoded.series[0].axes)
            try:
                source = open_picture(reading, original.name)
            except InputError as error:
                raise InputError(f"its source {original} cannot be read: {error}") from error
            if info is None:
                pixels = plain_pixels(source)
                source = Picture.of(pixels[..., 0] if pixels.shape[2] == 1 else pixels)
            try:
                facts = _measure(source, decoded)
                _check_promise(facts, info, original)
                notes = reading.notes + _check_metadata(source, decoded)
            except _MismatchError as error:
                text = f"it does not match its source {original}: {error}"
                return Result(task.source, Status.FAILED, original, error=text)
        return Result(task.source, Status.VERIFIED, original, facts=facts, notes=notes)


def _flush(file: Path) -> None:
    """What was checked may be in memory only, and its original is about to be deleted.

    Flushing here spares `compress` a wait for the disk after every file.
    """
    if os.name != "posix":  # Windows flushes only files that are open for writing.
        return
    for path in (file, file.parent):
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        except OSError as error:
            if error.errno not in (errno.EINVAL, errno.EROFS, errno.ENOTSUP):  # nothing to flush
                raise
        finally:
            os.close(descriptor)


def original_of(task: Task) -> Path:
    name = without_suffix(task.target.name)
    return task.target if task.target_is_given or not name else task.target.with_name(name)


class _MismatchError(Exception):
    """A sound file that is not what its source should have given."""


def _measure(source: Picture, decoded: Picture) -> dict[str, Any]:
    """Decode everything once, and return the worst error and the lowest PSNR of any series."""
    theirs, ours = (
        [f"{one.dtype} {one.shape}{' with alpha' * one.alpha}" for one in picture.series]
        for picture in (source, decoded)
    )
    if theirs != ours:
        raise _MismatchError(f"it holds {', '.join(ours[:3])}, not {', '.join(theirs[:3])}")
    errors, psnrs = zip(*map(_measure_series, source.series, decoded.series), strict=True)
    worst, psnr = max(errors), min(psnrs)
    return {"max_error": int(worst) if worst % 1 == 0 else worst, "psnr": psnr}


def _measure_series(source: Series, decoded: Series) -> tuple[float, float]:
    if not np.array_equal(source.palette, decoded.palette):  # type: ignore[arg-type]
        raise _MismatchError("the palettes differ")
    worst, total, span = 0.0, distortion.Distortion(), None
    for theirs, ours in zip(source.pages(), decoded.pages(), strict=True):
        error = distortion.greatest_error(theirs, ours)
        if error == math.inf:
            raise _MismatchError("NaNs or infinities are in other places")
        if source.alpha and distortion.greatest_error(theirs[..., -1], ours[..., -1]):
            raise _MismatchError("the transparency differs")
        worst = max(worst, error)
        if span is None:
            low, high = distortion.range_in_use(source)
            span = high - low
        page = distortion.page_distortion(theirs, ours, source.alpha, span)
        total = distortion.combined([total, page])
    return worst, total.psnr


def _check_promise(facts: dict[str, Any], info: api.Info | None, original: Path) -> None:
    error, psnr = facts["max_error"], facts["psnr"]
    facts["psnr"] = psnr if math.isfinite(psnr) else None
    facts["bound"] = info and info.max_error
    if info is not None and info.max_error is not None:
        if error > info.max_error:
            raise _MismatchError(f"a sample is off by {error:g}, past the bound {info.max_error:g}")
        return
    if info is not None and info.psnr is not None and psnr < info.psnr - 1e-9:
        raise _MismatchError(f"it reaches {psnr:.2f} dB of the {info.psnr:g} dB promised")
    # With no bound on each sample, a small change to the source would pass unseen.
    is_its_source = info and stamps.names_source(info.note, original)
    if is_its_source is False:
        raise _MismatchError("it was made from another file, or the source has changed since")
    if not is_its_source and info and info.method == "mixture" and psnr < _LEAST_LIKENESS_DB:
        raise _MismatchError(f"at {psnr:.1f} dB it seems to be another picture")


def _check_metadata(source: Picture, decoded: Picture) -> list[str]:
    """Say what would be lost with the source. What changes the look is a mismatch."""

    def carried(picture: Picture) -> list[dict[str, bytes]]:
        return [picture.metadata | series.metadata for series in picture.series]

    for policy in ("all", "safe", "none"):
        kept, dropped = apply_policy(source, policy)
        if carried(kept) == carried(decoded):
            return [f"only the source has its {', '.join(dropped)}"] if dropped else []
    for theirs, ours in zip(carried(source), carried(decoded), strict=True):
        for name in (sections.ORIENTATION, sections.ICC):
            if theirs.get(name) != ours.get(name):
                raise _MismatchError(f"the {sections.TITLES.get(name, name)} differs")
    return ["its metadata is not that of the source"]
