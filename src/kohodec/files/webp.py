"""WebP. Pillow decodes by way of four copies, which a large picture cannot afford."""

from kohodec.files import pillow_formats
from kohodec.files.reading import Reading
from kohodec.metadata.pil import from_pil
from kohodec.metadata.pil_info import read_info
from kohodec.picture import Picture

_LARGE_PIXELS = 1 << 24


def read(reading: Reading) -> Picture:
    image = pillow_formats.open_frame(reading, "WebP")
    if image.is_animated or image.width * image.height < _LARGE_PIXELS:
        return from_pil(image, "all")
    import imagecodecs

    alpha = image.mode == "RGBA"
    pixels = imagecodecs.webp_decode(reading.content(), hasalpha=alpha)
    return Picture.of(pixels, alpha=alpha, metadata=read_info(image))
