"""E1 and E2: what the number of neurons costs and buys."""

from functools import partial

import numpy as np

from kohodec.classic.blocks import join_blocks
from kohodec.experiments import drawing
from kohodec.experiments.coded import (
    PICTURE_COLUMNS,
    blocks_of,
    distinct_blocks,
    measure,
    through_file,
    titled,
)
from kohodec.experiments.findings import HANDOUT, Claim, Column, Evidence, Plot, Study, Table
from kohodec.experiments.plan import Plan, Trial
from kohodec.experiments.quantisers import packed_size

TITLE = "Neurons against size"
METHOD = (
    "Each colour of a picture is cut into 8x8 blocks, and each block is replaced by its winner's "
    "weights. Sizes are those of real files of the method kohonen, whose table and indices are "
    "entropy-coded. The packed size is that of plain bytes and fixed-length indices, as published."
)
COUNTS = (16, 32, 64, 128, 256, 512, 1024)
PATTERNS = 16


def study(plan: Plan) -> Study:
    rows = {}
    for count in COUNTS:
        row = measure(plan.trials, partial(through_file, name="kohonen", neurons=count))
        packed = [packed_size(count, len(blocks_of(trial.pixels))) for trial in plan.trials]
        rows[count] = row | {"packed": np.array(packed)}
    steps = np.diff([rows[count]["bytes"] for count in COUNTS], axis=0)
    gain = rows[COUNTS[-1]]["psnr"] - rows[COUNTS[0]]["psnr"]
    claim = Claim(
        1,
        HANDOUT,
        "More neurons mean less compression.",
        [
            Evidence(
                "Least growth of the file when the neurons double", steps.min(axis=0), "bytes", 0, 0
            ),
            Evidence("PSNR gained by each doubling, on average", gain / len(steps), "dB"),
        ],
    )
    sizes = Column("bytes", "File, bytes", 0), Column("packed", "Packed, bytes", 0)
    columns = *PICTURE_COLUMNS, *sizes, Column("blocks", "Neurons in use", 0)
    table = Table("E1: the method kohonen.", "Neurons", columns, {str(n): rows[n] for n in COUNTS})
    return Study(
        TITLE,
        METHOD,
        [claim, _repeated_blocks(plan)],
        [_curves(rows), _crops(plan.trials[0])],
        [table],
    )


def _repeated_blocks(plan: Plan) -> Claim:
    def blocks(**settings: bool) -> np.ndarray:
        coded = (through_file(trial, "unit", neurons=PATTERNS, **settings) for trial in plan.trials)
        return np.array([distinct_blocks(one.pixels) for one in coded])

    def exact(name: str, **settings: bool) -> np.ndarray:
        trials = [Trial(_patchwork(trial.seed), trial.seed) for trial in plan.trials]
        coded = [through_file(trial, name, neurons=PATTERNS, **settings).pixels for trial in trials]
        return 100 * np.mean(np.equal(coded, [trial.pixels for trial in trials]), axis=(1, 2))

    literal = blocks(as_published=True)
    made_of = f"a picture made of {PATTERNS} patterns"
    return Claim(
        2,
        HANDOUT,
        "At most N distinct blocks come out, and nothing is lost if each group's blocks are equal.",
        [
            Evidence(
                f"Trials in which the handout's codec gave at most N = {PATTERNS} blocks",
                100.0 * (literal <= PATTERNS),
                "%",
                99.9,
                0,
            ),
            Evidence(
                f"Pixels of {made_of} that it restores exactly",
                exact("unit", as_published=True),
                "%",
                99.9,
                1,
            ),
            Evidence(
                "The same for kohonen, which keeps brightness", exact("kohonen"), "%", digits=1
            ),
            Evidence("Distinct blocks when each block has a gain", blocks(), digits=0),
            Evidence(
                "Distinct blocks with dispersion", blocks(as_published=True, spread=True), digits=0
            ),
        ],
    )


def _patchwork(seed: int) -> np.ndarray:
    """A grey picture that repeats a few random blocks, each of its own brightness."""
    rng = np.random.default_rng(seed)
    patterns = rng.random((PATTERNS, 64)) * rng.uniform(40, 255, (PATTERNS, 1))
    return join_blocks(patterns.astype(np.uint8)[rng.permutation(256) % PATTERNS], (128, 128))


def _curves(rows: dict[int, dict[str, np.ndarray]]) -> Plot:
    figure, (left, right) = drawing.panels(2)
    sizes = {
        name: [row[key] / 1000 for row in rows.values()]
        for name, key in (("Real file", "bytes"), ("Packed, as published", "packed"))
    }
    drawing.curves(left, COUNTS, sizes, ("Neurons", "Size (kB)"))
    quality = {"": [row["psnr"] for row in rows.values()]}
    drawing.curves(right, COUNTS, quality, ("Neurons", "Mean PSNR of R, G, B (dB)"))
    for axes in (left, right):
        drawing.log_ticks(axes, COUNTS)
    return Plot("neurons", "Size and fidelity against the number of neurons.", figure)


def _crops(trial: Trial) -> Plot:
    shown = dict(
        titled(f"{count} neurons", trial.pixels, through_file(trial, "kohonen", neurons=count))
        for count in COUNTS[::3]
    )
    figure = drawing.crops({"Original": trial.pixels} | shown, side=160)
    return Plot("neurons-crops", "The middle of the picture; bpp is bits per pixel.", figure)
