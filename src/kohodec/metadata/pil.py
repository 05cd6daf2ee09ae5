"""From a PIL image to a `Picture`, and back."""

import io

import numpy as np
from PIL import Image

from kohodec.errors import InputError
from kohodec.metadata import sections
from kohodec.metadata.pil_info import read_info, write_info
from kohodec.metadata.policy import apply_policy
from kohodec.picture import Metadata, Picture, Series

#: Modes that are stored as another, which shows the same picture.
_STORED_AS = {"RGBa": "RGBA", "La": "LA", "RGBX": "RGB", "YCbCr": "RGB", "HSV": "RGB", "LAB": "RGB"}
#: Modes by type of sample, bands and alpha.
_MODES: dict[tuple[type, int, bool], str] = {
    (np.bool, 1, False): "1",
    (np.uint8, 1, False): "L",
    (np.uint8, 2, True): "LA",
    (np.uint8, 3, False): "RGB",
    (np.uint8, 4, True): "RGBA",
    (np.uint16, 1, False): "I;16",
    (np.int16, 1, False): "I",
    (np.float16, 1, False): "F",
    (np.float32, 1, False): "F",
}
_STRIP_PIXELS = 1 << 22


def from_pil(image: Image.Image, policy: str = "safe") -> Picture:
    """Return the current frame's pixels as stored, with the metadata that `policy` keeps."""
    image.load()  # PNG may have metadata after its pixels.
    metadata = read_info(image)
    if image.mode == "CMYK":
        image = cmyk_to_rgb(image, metadata.pop(sections.ICC, None))
    elif image.mode in _STORED_AS:
        if image.mode == "LAB":
            metadata.pop(sections.ICC, None)
        image = image.convert(_STORED_AS[image.mode])
    pixels = _samples(image)
    palette = _palette(image) if image.mode in ("P", "PA") else None
    alpha = image.mode in ("LA", "PA", "RGBA")
    if palette is None and not alpha and (key := image.info.get("transparency")) is not None:
        pixels, alpha = _key_to_alpha(pixels, key), True
    picture = Picture.of(pixels, alpha=alpha, palette=palette, metadata=metadata)
    return apply_policy(picture, policy)[0]


def cmyk_to_rgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    """Convert to sRGB through the picture's profile, or by plain subtraction if it has none."""
    if profile and profile[16:20] == b"CMYK":
        from PIL import ImageCms

        try:
            converted = ImageCms.profileToProfile(
                image, io.BytesIO(profile), ImageCms.createProfile("sRGB"), outputMode="RGB"
            )
        except ImageCms.PyCMSError as error:
            raise InputError(f"its CMYK profile is damaged ({error}); remove it") from error
        assert converted is not None
        return converted
    return image.convert("RGB")


def _samples(image: Image.Image) -> np.ndarray:
    width, height = image.size
    rows = max(1, _STRIP_PIXELS // max(1, width))
    if height <= rows:
        pixels = np.asarray(image)
    else:
        # Pillow hands over its pixels by way of two copies, which a large picture cannot afford.
        corner = np.asarray(image.crop((0, 0, 1, 1)))
        pixels = np.empty((height, width, *corner.shape[2:]), corner.dtype)
        for top in range(0, height, rows):
            pixels[top : top + rows] = image.crop((0, top, width, min(height, top + rows)))
    if image.mode == "1":
        return pixels.view(np.uint8) != 0  # Pillow's true is the byte 255.
    if image.mode == "I" and pixels.size:
        low, high = pixels.min(), pixels.max()
        for dtype in (np.uint16, np.int16):
            if np.iinfo(dtype).min <= low and high <= np.iinfo(dtype).max:
                return pixels.astype(dtype)
    return pixels


def _palette(image: Image.Image) -> np.ndarray:
    colours = np.array(image.getpalette("RGBA") or [], np.uint8).reshape(-1, 4)
    key = image.info.get("transparency")
    # Files may use indices beyond their palette, which show as black.
    used = int(np.max(image.getextrema()[0] if image.mode == "PA" else image.getextrema())) + 1
    entries = min(256, max(len(colours), used, key + 1 if isinstance(key, int) else 0))
    palette = np.full((entries, 4), (0, 0, 0, 255), np.uint8)
    palette[: len(colours)] = colours
    if isinstance(key, bytes):
        palette[: len(key), 3] = np.frombuffer(key[:entries], np.uint8)
    elif isinstance(key, int) and key < entries:
        palette[key, 3] = 0
    return palette if palette[:, 3].min() < 255 else palette[:, :3]


def _key_to_alpha(pixels: np.ndarray, key: int | tuple[int, ...]) -> np.ndarray:
    """A key would not survive lossy coding, which moves colours onto it and off it."""
    bands = np.atleast_3d(pixels * np.uint8(255) if pixels.dtype == bool else pixels)
    colour = np.array(key)
    if bands.dtype == np.uint8 and colour.max() > 255:
        colour >>= 8  # Pillow has cut a 16-bit PNG's pixels to 8 bits, and not its key.
    opaque = (bands != colour).any(axis=2)
    return np.dstack([bands, opaque * bands.dtype.type(np.iinfo(bands.dtype).max)])


def pil_mode(series: Series) -> str | None:
    """Return the mode that holds a page of this series without loss, if Pillow has one."""
    bands = (*series.page_shape, 1)[2]
    if series.palette is not None:
        indexed = series.dtype in (np.uint8, bool) and bands == 1 + series.alpha
        return ("PA" if series.alpha else "P") if indexed else None
    return _MODES.get((series.dtype.type, bands, series.alpha))


def to_pil(picture: Picture, page: int = 0) -> Image.Image:
    """Return one page as a PIL image, with the metadata in its `info`."""
    for series in picture.series:
        if 0 <= page < series.page_count:
            return page_to_pil(series, series.read_page(page), picture.metadata | series.metadata)
        page -= series.page_count
    raise InputError(f"there is no such page: the picture has {picture.page_count}")


def page_to_pil(series: Series, pixels: np.ndarray, metadata: Metadata) -> Image.Image:
    mode = pil_mode(series)
    if mode is None:
        raise InputError(
            f"Pillow has no mode for {series.dtype} pages of shape {series.page_shape} "
            f"{'with' if series.alpha else 'without'} alpha; use kohodec.decode to get the array"
        )
    if pixels.ndim == 3 and pixels.shape[2] == 1:
        pixels = pixels[..., 0]
    dtype = {"I": np.int32, "F": np.float32, "P": np.uint8}.get(mode, series.dtype)
    image = Image.fromarray(pixels.astype(dtype, copy=False))
    image.info.update(write_info(metadata))
    if series.palette is not None:
        palette = palette_bytes(series.palette)[:256]
        image.putpalette(palette[:, :3].tobytes())
        if palette.shape[1] == 4:
            alphas = palette[:, 3]
            (clear,) = np.nonzero(alphas != 255)
            lone = len(clear) == 1 and alphas[clear[0]] == 0
            image.info["transparency"] = int(clear[0]) if lone else alphas.tobytes()
    return image


def palette_bytes(palette: np.ndarray) -> np.ndarray:
    """Return a palette at 8 bits. Some writers put 8-bit colours in TIFF's 16-bit table."""
    return (palette >> 8 if palette.max() > 255 else palette).astype(np.uint8)
