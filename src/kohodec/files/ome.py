"""Keeping an OME description true of the file that it is written into."""

import math
from xml.etree import ElementTree

from kohodec.errors import InputError
from kohodec.metadata.descriptions import local_name, ome_text

MULTI_FILE = (
    "it is one file of a multi-file OME-TIFF set, or is incomplete; "
    "merge the set into one file first, for example with bfconvert"
)


def _all(root: ElementTree.Element, name: str) -> list[ElementTree.Element]:
    return [element for element in root.iter() if local_name(element) == name]


def check_self_contained(text: str, page_count: int) -> None:
    """Refuse planes in other files before tifffile looks for them, or makes room for them."""
    root = ElementTree.fromstring(text)
    files = {element.text for element in _all(root, "UUID")} | {root.get("UUID")}
    sizes = [
        [int(pixels.get(f"Size{axis}", 1)) for axis in "CZT"] for pixels in _all(root, "Pixels")
    ]
    # Channels may share a page, as bands, of which TIFF allows 65,535.
    pages = sum(math.ceil(channels / 65535) * depth * times for channels, depth, times in sizes)
    if len(files - {None}) > 1 or _all(root, "BinaryOnly") or pages > page_count:
        raise InputError(MULTI_FILE)


def renumbered(text: bytes, page_counts: list[int]) -> bytes:
    """Say that each image's planes follow those of the last, in the order of their axes."""
    root = ElementTree.fromstring(text.rstrip(b"\0"))
    first = 0
    for pixels, count in zip(_all(root, "Pixels"), page_counts, strict=True):
        old = _all(pixels, "TiffData")
        place = list(pixels).index(old[0])
        for element in old:
            pixels.remove(element)
        pixels.insert(place, ElementTree.Element(old[0].tag, IFD=f"{first}", PlaneCount=f"{count}"))
        first += count
    return ome_text(root) + b"\0"


def resized(text: bytes, width: int, height: int) -> bytes:
    root = ElementTree.fromstring(text.rstrip(b"\0"))
    for pixels in _all(root, "Pixels"):
        pixels.attrib.update(SizeX=str(width), SizeY=str(height))
    return ome_text(root) + b"\0"
