"""How much smaller a network makes crops that it has not seen."""

from collections.abc import Sequence

from kohodec.coding.distortion import combined
from kohodec.coding.mappings import Whole
from kohodec.coding.options import DEFAULT_EFFORT
from kohodec.coding.page_encoder import CodedPage, PageEncoder
from kohodec.coding.recipe import Lossy, Recipe
from kohodec.coding.targets import at_quality
from kohodec.mixture.network import Network, built_in
from kohodec.native.threads import run_parallel
from kohodec.scoring.curves import bd_ratio
from kohodec.training.pool import Crop

_QUALITIES = (25, 50, 75, 90)
_HELD_SHARE = 1 / 6
_MOST_HELD_SAMPLES = 1 << 22
_FEW_PICTURES = 4


def hold_back(crops: Sequence[Crop]) -> tuple[list[Crop], list[Crop]]:
    """Split crops, in the order of their ranks, into those to learn from and those to test on.

    Whole pictures are held back, unless there are so few that it must be parts of them.
    """
    wanted = min(_HELD_SHARE * sum(crop.canvas.size for crop in crops), _MOST_HELD_SAMPLES)
    pictures = list(dict.fromkeys(crop.picture for crop in crops))
    is_whole = len(pictures) >= _FEW_PICTURES
    eligible = set(pictures[: round(_HELD_SHARE * len(pictures))] if is_whole else pictures)
    held: list[Crop] = []
    for crop in crops if is_whole else crops[:-1]:
        if wanted > 0 and crop.picture in eligible:
            held.append(crop)
            wanted -= crop.canvas.size
    unseen = {crop.picture for crop in held}
    lessons = [crop for crop in crops if crop.picture not in unseen]
    return lessons if is_whole else list(crops[len(held) :]), held


def gain_of(network: Network, crops: Sequence[Crop], threads: int | None) -> float:
    """Return the share of bytes saved against the built-in network, at equal PSNR."""
    ours, theirs = (
        [_point(each, crops, quality, threads) for quality in _QUALITIES]
        for each in (network, built_in())
    )
    return 1 - (bd_ratio(ours, theirs) or 1)


def _point(
    network: Network, crops: Sequence[Crop], quality: float, threads: int | None
) -> tuple[float, int]:
    def code(crop: Crop) -> CodedPage:
        lossy = Lossy(Whole(crop.peak), crop.tune, network)
        recipe = Recipe(crop.canvas.dtype, False, DEFAULT_EFFORT, lossy=lossy, span=crop.peak)
        return at_quality(PageEncoder(crop.canvas, recipe, threads=1), quality, measure=True)

    pages = run_parallel(code, crops, threads)
    return combined(page.distortion for page in pages).psnr, sum(page.size for page in pages)
