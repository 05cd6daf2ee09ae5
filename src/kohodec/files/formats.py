"""Telling the formats apart, by content when reading and by name when writing."""

import re
from pathlib import PurePath

#: How many bytes `identify` needs.
HEAD_BYTES = 4096

EXTENSIONS = {
    "PNG": (".png", ".apng"),
    "JPEG": (".jpg", ".jpeg", ".jpe", ".jfif", ".mpo"),
    "TIFF": (".tif", ".tiff", ".btf"),
    "WebP": (".webp",),
    "AVIF": (".avif",),
    "HEIC": (".heic", ".heif", ".hif"),
    "BMP": (".bmp",),
    "GIF": (".gif",),
    "PNM": (".pnm", ".pbm", ".pgm", ".ppm", ".pfm"),
    "NPY": (".npy",),
}
_BY_EXTENSION = {extension: name for name, known in EXTENSIONS.items() for extension in known}

# BMP and PNM begin with two letters that a text file may begin with too, so more must match.
_SIGNATURES = {
    name: re.compile(pattern, re.DOTALL)
    for name, pattern in {
        "PNG": rb"\x89PNG\r\n\x1a\n",
        "JPEG": rb"\xff\xd8\xff",
        "TIFF": rb"II[*+]\0|MM\0[*+]",
        "WebP": rb"RIFF....WEBP",
        "AVIF": rb"\0\0\0.ftyp(....){0,8}?avi[fs]",
        "HEIC": rb"\0\0\0.ftyp(hei[cxms]|hev[cxms]|m[is]f1)",
        "BMP": rb"BM.{12}[\x0c\x28\x34\x38\x40\x6c\x7c]\0\0\0",
        "GIF": rb"GIF8[79]a",
        "PNM": rb"P[1-6f]\s(\s|#[^\r\n]*[\r\n])*\d+\s",
        "NPY": rb"\x93NUMPY",
    }.items()
}

#: Cameras' raw files are TIFF on the outside, and what a TIFF reader sees is only a preview.
_RAW_EXTENSIONS = {".3fr", ".arw", ".cr2", ".dng", ".erf", ".iiq", ".nef", ".nrw", ".pef", ".srw"}


def identify(head: bytes, name: str = "") -> str | None:
    """Return the format of a file that begins with `head`, whatever its extension claims."""
    if name[-4:].lower() in _RAW_EXTENSIONS:
        return None
    return next((found for found, pattern in _SIGNATURES.items() if pattern.match(head)), None)


def format_of_name(name: str | PurePath) -> str | None:
    return _BY_EXTENSION.get(PurePath(name).suffix.lower())
