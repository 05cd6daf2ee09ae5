"""The findings as one HTML page, with no scripts."""

from collections.abc import Iterable, Sequence
from html import escape

from numpy.typing import ArrayLike

from kohodec.experiments.findings import Claim, Evidence, Study, Table, estimate
from kohodec.experiments.plan import Plan

STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #1c1c1c; background: #fff;
       max-width: 56rem; margin: 2rem auto; padding: 0 1rem }
h2 { margin-top: 3rem; border-bottom: 2px solid #ddd }
h3 { margin: 1.8rem 0 .3rem; font-size: 1.05rem }
figure { margin: 1.8rem 0; overflow-x: auto }
figcaption, small { color: #555; font-size: .9rem; font-weight: normal }
img { width: 100% }
table { border-collapse: collapse; width: 100%; font-size: .85rem }
th, td { padding: .25rem .4rem; border-bottom: 1px solid #e4e4e4; text-align: right }
td { font-variant-numeric: tabular-nums; white-space: nowrap }
td:first-child, th:first-child { text-align: left; white-space: normal }
mark { padding: .1rem .5rem; border-radius: .3rem; white-space: nowrap; background: #e8e8e8 }
.holds, .yes { background: #c9ecd0 }
.fails, .no { background: #f8cfcb }
.holds-in-part, .not-shown, .unclear { background: #fbeab8 }
"""

INTRODUCTION = """
<h1>The classic methods, tested</h1>
<p>The claims come from a <em>handout</em>, exercise 8 of a Polish laboratory course on neural
networks, and from the abstract of R. Bobnev's 2014 <em>dissertation</em> (Kharkiv, supervised by
O. Rudenko), which introduced the normalising input, the apoptosis algorithm and the RBF start.
The dissertation's pictures, sizes and numbers are lost, so only orderings can be tested, on our
reconstruction of its methods.</p>
<p>Each number is a mean over trials, with its 95% interval after ± unless that rounds to zero.
Differences are paired by picture and seed. A test says <em>yes</em> when the whole interval clears
its bar, <em>no</em> when none of it does, and is otherwise <em>unclear</em>. A control explains a
result and has no part in the verdict. An exact copy counts as 100 dB. Times are processor times on
the machine that ran this. Every sample is in <a href="results.json">results.json</a>.</p>
"""


def render_page(plan: Plan, studies: Sequence[Study]) -> str:
    pictures = ", ".join(
        f"{name} ({pixels.shape[1]}x{pixels.shape[0]})" for name, pixels in plan.pictures.items()
    )
    claims = sorted((claim for study in studies for claim in study.claims), key=lambda c: c.number)
    summary = (
        [f'<a href="#E{c.number}">E{c.number}</a> {escape(c.statement)}', _mark(c.verdict)]
        for c in claims
    )
    return "\n".join(
        [
            '<!doctype html><html lang="en"><meta charset="utf-8">',
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            f"<title>kohodec: the classic methods, tested</title><style>{STYLE}</style>",
            INTRODUCTION,
            f"<p>Pictures, cropped about the centre: {escape(pictures)}. There are "
            f"{len(plan.trials)} trials, from seed {plan.seed}. The figures show parts of the "
            "first picture.</p>",
            _grid(["Claim", "Verdict"], summary),
            *map(_study, studies),
            "</html>\n",
        ]
    )


def _study(study: Study) -> str:
    plots = (
        f'<figure><img src="figures/{plot.name}.png" alt="{escape(plot.caption)}">'
        f"<figcaption>{escape(plot.caption)}</figcaption></figure>"
        for plot in study.plots
    )
    heading = f"<h2>{escape(study.title)}</h2><p>{escape(study.method)}</p>"
    return "\n".join([heading, *plots, *map(_claim, study.claims), *map(_table, study.tables)])


def _claim(claim: Claim) -> str:
    grid = _grid(["Measured", "Result", "Bar", "Met"], map(_evidence, claim.evidence))
    return (
        f'<h3 id="E{claim.number}">E{claim.number}. {escape(claim.statement)} '
        f"<small>({claim.source})</small> {_mark(claim.verdict)}</h3>"
        f"<figure>{grid}</figure>"
    )


def _evidence(item: Evidence) -> list[str]:
    result = f"{estimate(item.samples).text(item.digits)} {item.unit}"
    bar = "" if item.bar is None else f"> {item.bar:g}"
    return [escape(item.quantity), escape(result), escape(bar), _mark(item.outcome)]


def _table(table: Table) -> str:
    def cell(samples: ArrayLike, digits: int) -> str:
        # In a wide table an interval goes under its mean, so that every column fits the page.
        return estimate(samples).text(digits).replace(" ±", "<br>±" if is_wide else " ±")

    is_wide = len(table.columns) > 6
    rows = (
        [escape(name), *(cell(row[key], digits) for key, _, digits in table.columns)]
        for name, row in table.rows.items()
    )
    grid = _grid([table.heading, *(column.title for column in table.columns)], rows)
    return f"<figure><figcaption>{escape(table.caption)}</figcaption>{grid}</figure>"


def _grid(titles: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    """Make a table of plain titles, and cells that are HTML already."""
    head = "".join(f"<th>{escape(title)}</th>" for title in titles)
    body = "\n".join(f"<tr>{''.join(f'<td>{cell}</td>' for cell in row)}</tr>" for row in rows)
    return f"<table><tr>{head}</tr>\n{body}</table>"


def _mark(word: str) -> str:
    return f'<mark class="{word.replace(" ", "-")}">{word}</mark>'
