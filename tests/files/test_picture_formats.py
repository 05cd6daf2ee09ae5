import io
import struct

import imagecodecs
import numpy as np
import pillow_heif
import pytest
from file_samples import (
    camera_exif,
    camera_jpeg,
    noise,
    photo,
    pixels_of,
    png_of,
    read,
    saved,
    written,
)
from PIL import Image, ImageOps
from PIL.ExifTags import IFD, Base

from kohodec.errors import InputError
from kohodec.files.reading import NoPictureError
from kohodec.files.write import restored_name
from kohodec.metadata.policy import apply_policy
from kohodec.picture import Picture


def opened(content):
    return Image.open(io.BytesIO(content))


def npy(array):
    buffer = io.BytesIO()
    np.save(buffer, array)
    return buffer.getvalue()


@pytest.mark.parametrize("format_name", ["PNG", "JPEG", "TIFF", "WEBP", "AVIF", "BMP", "PPM"])
def test_content_decides_the_format(format_name):
    content = saved(photo(), format_name)
    assert np.array_equal(pixels_of(content, name="WRONG.GIF"), opened(content))


@pytest.mark.parametrize("bands", [2, 3, 4])
def test_16_bit_png_is_not_cut(bands):
    pixels = noise((5, 6, bands), np.uint16)
    picture = read(imagecodecs.png_encode(pixels))
    assert picture.series[0].alpha == (bands != 3)
    picture.metadata["icc"] = b"a profile"
    content, _ = written(picture, ".png")
    assert np.array_equal(imagecodecs.png_decode(content), pixels)
    assert read(content).metadata == {"icc": b"a profile"}


def test_the_key_of_a_4_bit_png_is_scaled_with_its_greys():
    content = png_of((2, 1, 4, 0), [b"\xf1"], (b"tRNS", b"\0\x0f"))
    assert pixels_of(content).tolist() == [[[255, 0], [17, 255]]]


def test_png_colour_chunks_and_text_come_back():
    chunks = (b"gAMA", struct.pack(">I", 45455)), (b"cICP", b"\x09\x10\0\1"), (b"tEXt", b"By\0\xe9")
    picture = read(png_of((1, 1, 8, 0), [b"\7"], *chunks))
    content, notes = written(picture, ".png")
    assert not notes
    assert read(content).metadata == picture.metadata
    assert opened(content).text == {"By": "é"}
    assert set(apply_policy(picture, "none")[0].metadata) == {"gAMA", "cICP"}


def test_exif_after_the_pixels_of_a_png_is_found():
    content = png_of((1, 1, 16, 2), [bytes(6)], (b"eXIf", camera_exif(8)[6:]))
    start, end = content.index(b"eXIf") - 4, content.index(b"IDAT") - 4
    late = content[:start] + content[end:-12] + content[start:end] + content[-12:]
    assert read(late).metadata["orientation"] == b"\x08"


@pytest.mark.parametrize(
    ("extension", "transparency"),
    [(".png", b"\0\x80"), (".gif", 3), (".bmp", None), (".tif", None)],
)
def test_palette_indices_survive(extension, transparency):
    image = Image.fromarray(noise((6, 7)) % 5)
    image.putpalette([9, 9, 9] * 2 + list(range(30, 39)))  # Two entries are alike.
    options = {} if transparency is None else {"transparency": transparency}
    source = saved(image, "PNG", **options)
    restored = opened(written(read(source), extension)[0])
    assert np.array_equal(restored, image)
    assert np.array_equal(restored.convert("RGBA"), opened(source).convert("RGBA"))


@pytest.mark.parametrize("bands", [3, 4])
def test_a_large_webp_reads_as_a_small_one_does(bands, monkeypatch):
    content = saved(noise((9, 9, bands)), "WEBP", exif=camera_exif())
    small = read(content)
    monkeypatch.setattr("kohodec.files.webp._LARGE_PIXELS", 1)
    assert np.array_equal(pixels_of(content), small.series[0].to_array())
    assert read(content).metadata == small.metadata


def test_10_bit_avif_keeps_every_bit_and_its_white():
    pixels = noise((8, 8, 3), np.uint16) >> 6
    pixels[0, 0] = 1023
    stored = pixels_of(imagecodecs.avif_encode(pixels, level=100, bitspersample=10))
    assert np.array_equal(stored >> 6, pixels)
    assert stored[0, 0, 0] == 65535


def test_heic_is_read_deep_and_upright():
    pixels = np.tile(np.linspace(0, 65535, 70).astype(np.uint16)[:, None], (66, 1, 3))
    buffer = io.BytesIO()
    pillow_heif.encode("RGB;16", (70, 66), pixels.tobytes(), buffer, quality=-1, exif=camera_exif())
    picture = read(buffer.getvalue())
    assert "orientation" not in picture.metadata
    assert np.abs(picture.series[0].to_array().astype(int) - np.rot90(pixels, -1)).max() < 200
    assert opened(written(picture, ".png")[0]).getexif()[Base.Orientation] == 1


def test_pnm_samples_are_not_rescaled():
    pixels = noise((3, 4, 3), np.uint16) >> 4
    content = b"P6\n4 3\n4095\n" + pixels.astype(">u2").tobytes()
    assert np.array_equal(pixels_of(content), pixels)
    assert written(read(content), ".ppm")[0] == content
    assert pixels_of(b"P2\r\n# c\r\n2 1\r\n9\r\n0 # c\r\n9\r\n").tolist() == [[0, 9]]
    with pytest.raises(InputError, match="several"):
        read(content * 2)


@pytest.mark.parametrize(
    ("array", "axes"),
    [
        (noise((3, 4), np.int16).astype(">i2"), None),
        (np.asfortranarray(noise((2, 5, 6), np.float32)), None),
        (noise((2, 3, 5, 6, 3)), None),
        (noise((5, 6, 7), bool), "YXZ"),
    ],
)
def test_npy_comes_back(array, axes):
    content, _ = written(read(npy(array), axes=axes), ".npy")
    assert np.array_equal(np.load(io.BytesIO(content)), array)


@pytest.mark.parametrize(
    ("content", "name"),
    [
        (npy(np.arange(5, dtype=np.uint8)), "labels.npy"),
        (npy(np.array([[{}]], object)), "pickled.npy"),
        (b"P1 20 30 cat\n", "boxes.txt"),
        (b"BMW,3\n" * 9, "cars.csv"),
        (saved(photo(), "TIFF"), "raw.NEF"),
    ],
)
def test_other_files_are_not_taken_for_pictures(content, name):
    with pytest.raises(NoPictureError):
        read(content, name)


@pytest.mark.parametrize("format_name", ["GIF", "PNG", "WEBP", "AVIF"])
def test_an_animation_needs_a_frame(format_name):
    first, second = (Image.new("RGB", (8, 8), (grey,) * 3) for grey in (0, 200))
    content = saved(first, format_name, save_all=True, append_images=[second])
    with pytest.raises(InputError, match=r"animation of 2 frames.*--frame"):
        read(content)
    with pytest.raises(InputError, match="no frame 2"):
        read(content, frame=2)
    assert abs(int(pixels_of(content, frame=1)[0, 0, 0]) - 200) < 3


def test_an_mpo_gives_its_main_picture():
    content = saved(photo(), "MPO", save_all=True, append_images=[Image.new("RGB", (8, 8))])
    notes = []
    assert pixels_of(content, notes=notes).shape == photo().shape
    assert "main picture" in notes[0]


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("extension", [".png", ".tif", ".webp", ".bmp", ".ppm"])
def test_every_orientation_shows_as_the_source_did(orientation, extension):
    source = camera_jpeg(orientation)
    picture, _ = apply_policy(read(source), "none")
    assert np.array_equal(picture.series[0].to_array(), opened(source))
    content, notes = written(picture, extension)
    shown = ImageOps.exif_transpose(opened(content))
    assert np.array_equal(shown, ImageOps.exif_transpose(opened(source)))
    is_turned = orientation > 1 and extension in (".bmp", ".ppm")
    assert any("turned" in note for note in notes) == is_turned


@pytest.mark.parametrize("extension", [".png", ".tif", ".jpg", ".webp", ".avif"])
def test_all_metadata_is_written_back(extension):
    image = opened(written(read(camera_jpeg(1)), extension)[0])
    assert image.info["icc_profile"] == b"a profile"
    assert b"secret xmp" in image.info["xmp"]
    assert image.getexif()[Base.Artist] == "Jane Secret"
    assert image.getexif().get_ifd(IFD.GPSInfo)[2] == (52, 13, 7)
    assert image.getexif().get_ifd(IFD.Exif)[Base.ExposureTime] == 0.25


@pytest.mark.parametrize(
    ("name", "picture", "expected"),
    [
        ("a.PNG", Picture.of(photo()), "a.PNG"),
        ("a.jpg", Picture.of(photo()), "a.jpg.png"),
        ("a.webp", Picture.of(photo()), "a.webp.png"),
        ("a.pgm", Picture.of(photo()), "a.pgm.png"),
        ("a.bmp", Picture.of(noise((2, 2, 4)), alpha=True), "a.bmp.png"),
        ("a", Picture.of(noise((2, 2, 4))), "a.tif"),
        ("a.png", Picture.of(noise((2, 2), np.int16)), "a.png.tif"),
        ("a.npy", Picture.of(noise((2, 2, 2)), "ZYX"), "a.npy"),
    ],
)
def test_a_name_keeps_its_format_only_if_that_holds_the_data(name, picture, expected):
    assert restored_name(name, picture) == expected


@pytest.mark.parametrize(
    ("picture", "extension"),
    [
        (Picture.of(noise((2, 2), np.uint16)), ".jpg"),
        (Picture.of(noise((2, 2, 4)), alpha=True), ".jpg"),
        (Picture.of(noise((2, 2), np.float32)), ".png"),
        (Picture.of(noise((2, 2, 2)), "ZYX"), ".png"),
        (Picture.of(photo()), ".gif"),
        (Picture.of(noise((1, 20000))), ".webp"),
    ],
)
def test_a_format_that_cannot_hold_the_data_is_refused(picture, extension):
    with pytest.raises(InputError, match=r"cannot hold .*; choose \.(png|tif)"):
        written(picture, extension)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "format_name", ["PNG", "JPEG", "TIFF", "WEBP", "AVIF", "BMP", "GIF", "PPM"]
)
def test_a_file_cut_short_is_refused(format_name):
    content = saved(photo(), format_name)
    for length in (0, 5, 20, len(content) // 2, len(content) * 9 // 10):
        with pytest.raises(InputError):
            pixels_of(content[:length], name="a.png")


@pytest.mark.parametrize(
    "content",
    [
        png_of((30000, 30000, 8, 0), [b""]),
        b"P5\n30000 30000\n255\n",
        npy(noise((100, 100))).replace(b"(100, 100), }    ", b"(30000, 30000), }"),
    ],
)
def test_a_small_file_that_claims_a_huge_picture_is_refused(content):
    with pytest.raises(InputError, match=r"claims|cut short"):
        read(content)


def test_pillows_own_size_limit_does_not_apply(monkeypatch):
    pixels = photo()
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 10)
    assert np.array_equal(pixels_of(saved(pixels, "PNG")), pixels)
