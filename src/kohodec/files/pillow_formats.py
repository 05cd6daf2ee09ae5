"""The formats that Pillow reads and writes without help, and its part in the others."""

from importlib import import_module
from typing import Any, BinaryIO

from PIL import Image

from kohodec.files.reading import Reading
from kohodec.metadata.pil import from_pil, to_pil
from kohodec.picture import Picture

_PLUGINS = {"PNG": "Png", "WebP": "WebP", "AVIF": "Avif", "BMP": "Bmp", "GIF": "Gif", "PNM": "Ppm"}


def open_image(reading: Reading, format_name: str) -> Any:
    """Parse the header. `Image.open` would apply Pillow's limit, which a large scan exceeds."""
    plugin = _PLUGINS[format_name]
    module = import_module(f"PIL.{plugin}ImagePlugin")
    image = getattr(module, f"{plugin}ImageFile")(reading.file)
    reading.check_size(image.width, image.height, len(image.getbands()))
    return image


def open_frame(reading: Reading, format_name: str) -> Any:
    image = open_image(reading, format_name)
    frame = reading.pick_frame(getattr(image, "n_frames", 1))
    if frame:
        image.seek(frame)
    return image


def read(reading: Reading, format_name: str) -> Picture:
    return from_pil(open_frame(reading, format_name), "all")


def save(picture: Picture, file: BinaryIO, format_name: str, **options: Any) -> None:
    """Write through Pillow, which takes metadata as options and not from the image."""
    image: Image.Image = to_pil(picture)
    carried = {"icc_profile", "exif", "xmp", "dpi", "comment"} & image.info.keys()
    image.save(file, format_name.upper(), **{key: image.info[key] for key in carried}, **options)
