import io

import numpy as np
import pytest
from file_samples import SECRETS, camera_jpeg, noise, photo, saved
from PIL import Image, ImageCms
from PIL.ExifTags import IFD, Base

from kohodec.errors import InputError
from kohodec.metadata import exif
from kohodec.metadata.pil import from_pil, to_pil
from kohodec.metadata.policy import apply_policy
from kohodec.picture import Picture


def opened(content):
    return Image.open(io.BytesIO(content))


def test_safe_keeps_the_list_and_no_byte_of_the_rest():
    picture, dropped = apply_policy(from_pil(opened(camera_jpeg()), "all"), "safe")
    assert not any(secret in part for secret in SECRETS for part in picture.metadata.values())
    assert dropped == [
        *("camera model", "comment", "location", "maker note", "owner", "serial number", "XMP")
    ]
    image = to_pil(picture)
    assert image.info["icc_profile"] == b"a profile"
    assert image.info["dpi"] == (300, 300)
    assert set(image.getexif()) == {Base.Orientation, IFD.Exif}
    assert image.getexif().get_ifd(IFD.Exif) == {
        Base.DateTimeOriginal: "2020:01:02 03:04:05",
        Base.ExposureTime: 0.25,
    }


def test_all_keeps_the_exif_block_byte_for_byte():
    source = opened(camera_jpeg())
    restored = to_pil(from_pil(source, "all")).info
    assert all(restored[key] == source.info[key] for key in ("exif", "xmp", "comment"))


def test_none_keeps_only_what_shows_the_picture():
    assert set(from_pil(opened(camera_jpeg()), "none").metadata) == {"icc", "orientation"}


def test_an_unknown_section_is_dropped_and_named():
    picture, dropped = apply_policy(Picture.of(photo(), metadata={"diary": b"x"}), "safe")
    assert (picture.metadata, dropped) == ({}, ["diary"])


def test_safe_keeps_a_cameras_mark_of_adobe_rgb():
    block = exif.build({IFD.Exif: {Base.ColorSpace: 65535, IFD.Interop: {1: "R03"}}})
    assert exif.parse(exif.keep_safe(block, set())).get_ifd(IFD.Interop) == {1: "R03"}


@pytest.mark.filterwarnings("ignore")
def test_damaged_exif_never_stops_a_picture():
    block = opened(camera_jpeg()).info["exif"]
    rng = np.random.default_rng(0)
    for _ in range(300):
        damaged = bytearray(block)
        for position in rng.integers(6, len(block), 3):
            damaged[position] = rng.integers(256)
        image = Image.new("L", (2, 2))
        image.info["exif"] = bytes(damaged)
        for policy in ("safe", "all"):
            assert to_pil(from_pil(image, policy)).size == (2, 2)


@pytest.mark.parametrize("mode", ["1", "L", "LA", "P", "PA", "RGB", "RGBA", "I;16", "F"])
def test_modes_come_back(mode):
    source = Image.fromarray(noise((5, 7, 4))).convert("RGB" if mode == "P" else "RGBA")
    source = source.convert("L").convert(mode) if mode in ("I;16", "PA") else source.convert(mode)
    restored = to_pil(from_pil(source))
    assert (restored.mode, restored.tobytes()) == (mode, source.tobytes())
    assert restored.convert("RGBA").tobytes() == source.convert("RGBA").tobytes()


def test_a_colour_key_becomes_alpha():
    pixels = np.array([[[1, 2, 3], [1, 2, 4]]], np.uint8)
    (series,) = from_pil(opened(saved(pixels, "PNG", transparency=(1, 2, 3)))).series
    assert series.alpha
    assert series.to_array().tolist() == [[[1, 2, 3, 0], [1, 2, 4, 255]]]


def test_a_16_bit_colour_key_is_cut_as_pillow_cuts_the_pixels():
    image = Image.fromarray(np.array([[[1, 2, 3], [1, 2, 4]]], np.uint8))
    image.info["transparency"] = (0x0180, 0x0280, 0x0380)
    assert from_pil(image).series[0].to_array()[0, :, 3].tolist() == [0, 255]


def test_32_bit_integers_are_narrowed_only_if_they_fit():
    def stored(*values):
        return from_pil(Image.fromarray(np.array([values], np.int32))).series[0].to_array()

    assert stored(0, 65535).dtype == np.uint16
    assert stored(-1, 5).tolist() == [[-1, 5]]
    with pytest.raises(InputError, match="int32"):
        stored(-1, 65535)


def test_cmyk_becomes_rgb_and_loses_its_profile():
    image = Image.new("CMYK", (1, 1), (255, 0, 0, 0))
    image.info["icc_profile"] = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    picture = from_pil(image, "all")
    assert picture.series[0].to_array().tolist() == [[[0, 255, 255]]]
    assert picture.metadata == {}


def test_a_large_image_is_copied_in_strips(monkeypatch):
    monkeypatch.setattr("kohodec.metadata.pil._STRIP_PIXELS", 64 * 5)
    assert np.array_equal(from_pil(Image.fromarray(photo())).series[0].to_array(), photo())


def test_data_without_a_mode_points_to_decode():
    with pytest.raises(InputError, match=r"kohodec\.decode"):
        to_pil(Picture.of(noise((2, 2, 3), np.uint16)))
