"""Shows a job's results as they come, and sums them up, without keeping them."""

import contextlib
import json
import sys
from collections import Counter
from collections.abc import Callable
from typing import Any

from kohodec.cli import console
from kohodec.cli.streams import Ends
from kohodec.jobs.task import Result, Status
from kohodec.jobs.workers import Results

#: More different notes than this are printed as they come, and not gathered.
_MOST_NOTES = 200
INTERRUPTED = 130


class Report:
    def __init__(self, ends: Ends, as_json: bool, figures: Callable[[dict[str, Any]], str]) -> None:
        """`figures` words the facts of a result that went well."""
        self._ends, self._as_json, self._figures = ends, as_json, figures
        self._stream = sys.stderr if ends.to_stdout else sys.stdout
        self._statuses: Counter[Status] = Counter()
        self._totals: Counter[str] = Counter()
        self._notes: Counter[str] = Counter()
        self._first_with_note: dict[str, str] = {}

    def follow(self, results: Results, total: int) -> int:
        """Show all results, and return the exit status."""
        is_interrupted = False
        try:
            with contextlib.closing(results), console.progress_bar("files", total > 1) as advance:
                advance(0, total)
                for result in results:
                    self._add(result)
                    advance(min(self._statuses.total(), total), total)
                    if result.is_fatal:
                        break
        except KeyboardInterrupt:
            is_interrupted = True
        self._finish()
        if is_interrupted:
            console.complain("interrupted; run the same command again to finish")
            return INTERRUPTED
        return int(self._statuses[Status.FAILED] + self._statuses[Status.MISSING] > 0)

    def count(self, status: Status) -> int:
        return self._statuses[status]

    def _add(self, result: Result) -> None:
        name = self._ends.name(result.source)
        other = self._ends.name(result.output) if result.output else None
        if result.error:
            console.complain(f"{name}: {result.error}")
        if self._as_json:
            row = {"input": name, "status": result.status, "output": other} | result.facts
            row |= {"notes": result.notes, "error": result.error}
            print("," if self._statuses else '{"files": [', json.dumps(row), sep="\n", end="")
        elif result.status not in (Status.FAILED, Status.SKIPPED):
            console.say(self._line(result, name, other), self._stream)
        self._statuses[result.status] += 1
        for total in ("bytes_before", "bytes_after", "larger"):
            self._totals[total] += result.facts.get(total, 0)
        for note in result.notes:
            if note in self._notes or len(self._notes) < _MOST_NOTES:
                self._notes[note] += 1
                self._first_with_note.setdefault(note, name)
            else:
                console.note(f"{name}: {note}")

    def _line(self, result: Result, name: str, other: str | None) -> str:
        if result.status == Status.VERIFIED:
            return f"{name}: {self._figures(result.facts)}"
        what = self._figures(result.facts) if result.status == Status.WRITTEN else result.status
        return f"{name} -> {other}: {what}" if other else f"{name}: {what}"

    def _finish(self) -> None:
        for note, count in self._notes.items():
            more = f" and {count - 1:,} more" if count > 1 else ""
            console.note(f"{self._first_with_note[note]}{more}: {note}")
        if self._as_json:
            counts = {status.replace(" ", "_"): self._statuses[status] for status in Status}
            summary = {"files": self._statuses.total()} | counts | dict(self._totals)
            opening = "" if self._statuses else '{"files": ['
            print(f'{opening}\n], "summary": {json.dumps(summary)}}}')
        elif not self._ends.is_one_file or self._statuses.total() > 1:
            console.say(self._summary(), self._stream)

    def _summary(self) -> str:
        counts = [f"{self._statuses[one]:,} {one}" for one in Status if self._statuses[one]]
        line = f"{console.count_of(self._statuses.total(), 'file')}: {', '.join(counts) or 'none'}"
        before, after = self._totals["bytes_before"], self._totals["bytes_after"]
        if before and after:
            line += f"; pictures {console.size_text(before)} -> {console.size_text(after)}"
            line += f", ratio {before / after:.2f}" * ("larger" in self._totals and after < before)
        if larger := self._totals["larger"]:
            line += f"; {larger:,} larger than the source (--skip-if-larger copies those instead)"
        return line
