"""The three settings of `metadata`: what each keeps, and the names of what it drops."""

from dataclasses import replace

from kohodec.errors import InputError
from kohodec.metadata import sections
from kohodec.picture import Metadata, Picture

POLICIES = ("safe", "all", "none")

_NEEDED_TO_SHOW = {
    sections.ICC,
    *sections.COLOUR_CHUNKS,
    sections.ORIENTATION,
    sections.ASPECT,
    sections.MAXVAL,
    sections.TIFF_LAYOUT,
}


def check_policy(policy: str) -> None:
    if policy not in POLICIES:
        raise InputError(f"metadata={policy!r} is unknown: choose 'safe', 'all' or 'none'")


def apply_policy(picture: Picture, policy: str) -> tuple[Picture, list[str]]:
    """Return the picture with the metadata that `policy` keeps, and names for the rest."""
    check_policy(policy)
    if policy == "all":
        return picture, []
    dropped: set[str] = set()
    series = [
        replace(one, metadata=_select(one.metadata, policy, dropped)) if one.metadata else one
        for one in picture.series
    ]
    metadata = _select(picture.metadata, policy, dropped)
    return Picture(series, metadata), sorted(dropped, key=str.lower)


def _select(metadata: Metadata, policy: str, dropped: set[str]) -> Metadata:
    """Sections are kept by name, so one that is not listed here is dropped."""
    kept = {}
    for name, content in metadata.items():
        if name in _NEEDED_TO_SHOW or (policy, name) == ("safe", sections.DPI):
            kept[name] = content
        elif (policy, name) == ("safe", sections.EXIF):
            from kohodec.metadata import exif

            kept[name] = exif.keep_safe(content, dropped)
        elif name == sections.TIFF_TAGS:
            from kohodec.metadata import tiff_tags

            keep = tiff_tags.keep_safe if policy == "safe" else tiff_tags.keep_needed
            kept[name] = keep(metadata, dropped)
        else:
            dropped.add(sections.TITLES.get(name, name))
    return {name: content for name, content in kept.items() if content}
