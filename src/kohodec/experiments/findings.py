"""What a study reports. Verdicts are computed from the samples; none is written by hand."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

HANDOUT = "handout"
DISSERTATION = "dissertation"

Samples = np.ndarray  # One number for each trial. Samples of one study pair up by position.


class Estimate(NamedTuple):
    """A mean, and the half-width of its 95% interval by Student's t; 0 for a single sample."""

    mean: float
    margin: float

    def text(self, digits: int) -> str:
        margin = f" ± {self.margin:,.{digits}f}" if round(self.margin, digits) else ""
        return f"{self.mean:z,.{digits}f}{margin}"


def estimate(samples: ArrayLike) -> Estimate:
    from scipy.special import stdtrit

    values = np.atleast_1d(np.asarray(samples, np.float64))
    if len(values) == 1:
        return Estimate(float(values[0]), 0.0)
    error = values.std(ddof=1) / np.sqrt(len(values))
    return Estimate(float(values.mean()), float(stdtrit(len(values) - 1, 0.975) * error))


def _samples_json(samples: ArrayLike) -> dict[str, Any]:
    return estimate(samples)._asdict() | {"samples": np.atleast_1d(samples).tolist()}


class Evidence(NamedTuple):
    """A measured quantity. With a `bar`, the claim needs it to be above that; else a control."""

    quantity: str
    samples: ArrayLike
    unit: str = ""
    bar: float | None = None
    digits: int = 2

    @property
    def outcome(self) -> str:
        if self.bar is None:
            return "control"
        mean, margin = estimate(self.samples)
        if mean - margin > self.bar:
            return "yes"
        return "no" if mean + margin <= self.bar else "unclear"


class Claim(NamedTuple):
    number: int
    source: str
    statement: str
    evidence: Sequence[Evidence]

    @property
    def verdict(self) -> str:
        outcomes = {item.outcome for item in self.evidence} - {"control"}
        if not outcomes:
            return "no claim"
        if "yes" in outcomes:
            return "holds" if len(outcomes) == 1 else "holds in part"
        return "fails" if "no" in outcomes else "not shown"


class Column(NamedTuple):
    key: str
    title: str
    digits: int = 2


class Table(NamedTuple):
    """Rows by name, each with samples under the columns' keys."""

    caption: str
    heading: str
    columns: Sequence[Column]
    rows: Mapping[str, Mapping[str, ArrayLike]]


class Plot(NamedTuple):
    name: str
    caption: str
    figure: Any  # A Matplotlib figure.


@dataclass(frozen=True)
class Study:
    title: str
    method: str
    claims: Sequence[Claim]
    plots: Sequence[Plot]
    tables: Sequence[Table] = field(default_factory=list)

    def to_json(self) -> dict[str, Any]:
        return {
            "title": self.title,
            "method": self.method,
            "claims": [_claim_json(claim) for claim in self.claims],
            "tables": [_table_json(table) for table in self.tables],
            "figures": {f"figures/{plot.name}.png": plot.caption for plot in self.plots},
        }


def _claim_json(claim: Claim) -> dict[str, Any]:
    evidence = [
        {"quantity": item.quantity, "unit": item.unit, "bar": item.bar, "outcome": item.outcome}
        | _samples_json(item.samples)
        for item in claim.evidence
    ]
    return claim._asdict() | {"verdict": claim.verdict, "evidence": evidence}


def _table_json(table: Table) -> dict[str, Any]:
    rows = {
        name: {column.title: _samples_json(row[column.key]) for column in table.columns}
        for name, row in table.rows.items()
    }
    return {"caption": table.caption, "rows": rows}
