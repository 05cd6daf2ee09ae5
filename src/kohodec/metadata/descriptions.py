"""The safe part of what ImageJ, OME, tifffile and GDAL write into TIFF tags.

These mix calibration with names, notes and copies of DICOM headers. A description that holds
nothing but listed items is kept byte for byte.
"""

import json
import re
import struct
from typing import Any
from xml.etree import ElementTree

_IMAGEJ_LINE = re.compile(
    rb"(ImageJ|images|channels|slices|frames|hyperstack|order|mode|loop|fps|finterval|spacing"
    rb"|[tvxyz]?unit|[xyz]origin|inverty|min|max|cf|c\d|zeroclip|8bitcolor)="
)
_IMAGEJ_DISPLAY = (b"rang", b"luts")
_JSON_KEY = re.compile(
    r"axes|units?|spacing|resolution|scale|fps|finterval|exposure.*"
    r"|(pixel|voxel|physical)_?size.*|time_?increment.*",
    re.IGNORECASE,
)
_OME_ELEMENTS = re.compile(
    r"Image|AcquisitionDate|Pixels|Channel|TiffData|UUID|Plane|Instrument(Ref)?|Microscope"
    r"|(Objective|Detector|LightSource)(Settings)?|Laser|Arc|Filament|LightEmittingDiode"
    r"|LightPath|Filter|FilterSet(Ref)?|(Emission|Excitation)FilterRef|Dichroic(Ref)?"
    r"|TransmittanceRange|ImagingEnvironment|Plate|Well|WellSample|ImageRef"
)
_OME_PRIVATE_ATTRIBUTES = {"SerialNumber", "LotNumber", "ExternalIdentifier"}
_OME_MODULO = "openmicroscopy.org/omero/dimension/modulo"
_GDAL_ROLES = ("scale", "offset", "unittype", "colorinterp")


def is_ome(description: bytes) -> bool:
    return description.rstrip(b"\0 \r\n").endswith(b"OME>")


def is_imagej(description: bytes) -> bool:
    return description.startswith(b"ImageJ=")


def safe_description(description: bytes, dropped: set[str]) -> bytes:
    text = description.rstrip(b"\0")
    try:
        if is_imagej(text):
            lines = text.splitlines(keepends=True)
            kept = b"".join(filter(_IMAGEJ_LINE.match, lines))
        elif is_ome(text):
            kept = _safe_ome(text, dropped)
        else:
            kept = _safe_json(text)
    except (ValueError, ElementTree.ParseError, RecursionError):
        kept = b""
    if kept == text:
        return description
    dropped.add("part of the description" if kept else "description")
    return kept and kept + b"\0"


def _safe_json(text: bytes) -> bytes:
    items: Any = json.loads(text)
    if not isinstance(items, dict):
        return b""
    kept = {key: value for key, value in items.items() if _JSON_KEY.fullmatch(key)}
    return text if kept == items else json.dumps(kept).encode() if kept else b""


def local_name(element: ElementTree.Element) -> str:
    return element.tag.rpartition("}")[2]


def ome_text(root: ElementTree.Element) -> bytes:
    """Write OME-XML with its namespace as the default one, which readers look for."""
    namespace = root.tag[1:].rpartition("}")[0]
    for element in root.iter():
        element.tag = element.tag.removeprefix(f"{{{namespace}}}")
    if namespace:
        root.set("xmlns", namespace)
    return ElementTree.tostring(root, "UTF-8", xml_declaration=True)


def _safe_ome(text: bytes, dropped: set[str]) -> bytes:
    root = ElementTree.fromstring(text)
    # Modulo annotations define further axes, so they belong to the shape.
    modulo = {item.get("ID") for item in root.iter() if item.get("Namespace") == _OME_MODULO}
    removed: set[str] = set()

    def prune(parent: ElementTree.Element) -> None:
        for name in _OME_PRIVATE_ATTRIBUTES & parent.attrib.keys():
            del parent.attrib[name]
            removed.add("serial number")
        for child in list(parent):
            name = local_name(child)
            if _OME_ELEMENTS.fullmatch(name) or (modulo and name == "StructuredAnnotations"):
                prune(child)
            elif child.get("ID", "") not in modulo:
                parent.remove(child)
                removed.add("owner" if name.startswith("Experimenter") else "annotations")

    prune(root)
    dropped |= removed
    return ome_text(root) if removed else text


def split_imagej_data(counts: bytes, data: bytes) -> tuple[str, list[tuple[bytes, list[bytes]]]]:
    """Return the byte order of ImageJ's binary tag, and its items by their four-letter kind."""
    order = ">" if data.startswith(b"IJIJ") else "<"
    pieces, start = [], 0
    for (size,) in struct.iter_unpack("<I", counts):
        pieces.append(data[start : start + size])
        start += size
    kinds, start = [], 1
    for kind, count in struct.iter_unpack(f"{order}II", pieces[0][4:]):
        kinds.append((kind.to_bytes(4), pieces[start : start + count]))
        start += count
    return order, kinds


def safe_imagej_data(counts: bytes, data: bytes, dropped: set[str]) -> tuple[bytes, bytes]:
    """Keep display ranges and colour tables; the notes and labels often name a patient."""
    try:
        order, kinds = split_imagej_data(counts, data)
    except (struct.error, IndexError):
        order, kinds = "<", [(b"", [])]
    kept = [(kind, items) for kind, items in kinds if kind in _IMAGEJ_DISPLAY]
    if len(kept) < len(kinds):
        dropped.add("ImageJ notes, labels and overlays")
    if not kept:
        return b"", b""
    header = [struct.pack(f"{order}II", int.from_bytes(kind), len(items)) for kind, items in kept]
    pieces = [data[:4] + b"".join(header), *(item for _, items in kept for item in items)]
    return struct.pack(f"<{len(pieces)}I", *map(len, pieces)), b"".join(pieces)


def safe_band_scales(text: bytes, dropped: set[str]) -> bytes:
    """Keep the scale, offset and unit of each band out of GDAL's list of items."""
    try:
        root = ElementTree.fromstring(text.rstrip(b"\0"))
    except ElementTree.ParseError:
        dropped.add("GDAL metadata")
        return b""
    kept = [item for item in root if item.get("role") in _GDAL_ROLES]
    if len(kept) == len(root):
        return text
    dropped.add("GDAL metadata")
    root[:] = kept
    return ElementTree.tostring(root) + b"\0" if kept else b""
