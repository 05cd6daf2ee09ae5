"""Choosing the pictures, measuring them and writing the two files."""

import json
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

from kohodec.api import Options
from kohodec.coding.options import check_number
from kohodec.compare.contest import Contest
from kohodec.compare.figures import OURS, Result, tabulate
from kohodec.compare.page import render
from kohodec.compare.subjects import load_subject
from kohodec.errors import InputError
from kohodec.files.reading import NoPictureError
from kohodec.jobs.drafts import write_whole

_PICTURES_WITH_CROPS = 4  # each adds about a megabyte to the page


@dataclass(frozen=True)
class Report:
    figures: dict[str, Any]  # as in the JSON file
    skipped: list[tuple[str, str]]  # the name of each picture that could not be used, and why

    def summary(self) -> str:
        lines = [f"Measured {len(self.figures['pictures'])} of {self.figures['files']} files."]
        for peer, gain in self.figures["gains"].items():
            if gain["pictures"]:
                lines.append(f"With --tune psnr, at equal PSNR against {peer}: {_against(gain)}")
        ours = self.figures["lossless"][OURS]
        for peer, theirs in self.figures["lossless"].items():
            if peer != OURS:
                ratios = {cost: ours[cost] / theirs[cost] for cost in ours}
                lines.append(f"Lossless against {peer}: {_against(ratios)}")
        return "\n".join(lines)


def _against(ratios: dict[str, float]) -> str:
    return (
        f"size {ratios['size'] - 1:+.1%}, encoding speed {1 / ratios['encode_seconds']:.2f}x, "
        f"decoding speed {1 / ratios['decode_seconds']:.2f}x"
    )


def write_report(
    sources: Sequence[tuple[str, Path]],
    output: Path,
    *,
    methods: Sequence[str] = (),
    effort: int = 3,
    limit: int = 24,
    progress: Callable[[int, int], object] | None = None,
    note: Callable[[str], object] | None = None,
    force: bool = False,
) -> Report:
    """Compare codecs on pictures, and write `output` with a `.json` file beside it.

    Args:
        sources: The name to show for each file, and its path. Files that are no pictures are
            passed over.
        output: The page, ending in `.html`.
        methods: Classic methods to add.
        effort: Our effort, 1 to 5.
        limit: The most pictures to measure. A seeded sample is taken of more.
        progress: Told the pictures done, and the most that there will be.
        note: Told of each picture that cannot be used.
        force: Whether to replace an earlier report.
    """
    Options(effort=effort)
    check_number("limit", limit, 1, whole=True)
    _check_output(output, force)
    contest = Contest(effort, methods)
    results: list[Result] = []
    scenes: list[list[dict[str, Any]]] = []
    skipped, changes = [], []
    for given, path in random.Random(0).sample(sources, len(sources)):
        name = Path(given).name if Path(given).is_absolute() else given
        try:
            subject = load_subject(name, path)
            results.append(contest.run(subject))
        except NoPictureError:
            continue
        except (InputError, OSError) as error:
            # An OSError's own text holds the path, which must stay out of the report.
            reason = getattr(error, "strerror", None) or str(error).replace(str(path), name)
            skipped.append((name, reason))
            if note:
                note(f"{name}: left out: {reason}")
            continue
        changes += [(name, change) for change in subject.changes]
        if subject.photo is not None and len(scenes) < _PICTURES_WITH_CROPS:
            scenes.append(contest.scenes(name, subject.photo))
        if progress:
            progress(len(results), min(limit, len(sources)))
        if len(results) == limit:
            break
    if not results:
        raise InputError("there is no picture to compare among the inputs")

    notes = sorted(changes + [(name, f"left out: {reason}") for name, reason in skipped])
    figures = {
        "version": version("kohodec"),
        "effort": effort,
        "files": len(sources),
        **tabulate(sorted(results, key=lambda result: result.name)),
        "notes": [{"name": name, "text": text} for name, text in notes],
    }
    in_order = sorted((scene for pair in scenes for scene in pair), key=lambda scene: scene["name"])
    numbers = json.dumps(figures, indent=1, allow_nan=False)
    write_whole(output.with_suffix(".json"), numbers.encode(), force)
    write_whole(output, render(figures, in_order).encode(), force)
    return Report(figures, sorted(skipped))


def _check_output(output: Path, force: bool) -> None:
    """Refuse before minutes of measuring, and not after them."""
    if output.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{output}: the report is a web page; give a name that ends in .html")
    for path in (output, output.with_suffix(".json")):
        if path.exists() and not force:
            raise InputError(f"{path} exists; use --force to replace it")
    output.parent.mkdir(parents=True, exist_ok=True)
