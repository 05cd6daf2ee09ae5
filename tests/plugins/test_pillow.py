import io
import pickle

import numpy as np
import pytest
from PIL import Image, ImageCms, ImageOps, ImageSequence
from PIL.ExifTags import IFD, Base

import kohodec
import kohodec.pillow
from kohodec.mixture.network import built_in
from kohodec.samples import astronaut

PIXELS = astronaut()[80:150, 180:270]
PROFILE = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()


@pytest.fixture(autouse=True)
def registered():
    kohodec.pillow.register()


@pytest.fixture
def photo():
    return Image.fromarray(PIXELS)


def saved(image, file_format="KOH", **options):
    file = io.BytesIO()
    image.save(file, file_format, **options)
    return file.getvalue()


def opened(data):
    return Image.open(io.BytesIO(data))


def camera_exif():
    exif = Image.Exif()
    exif[Base.Orientation], exif[Base.Artist] = 6, "The owner"
    exif[IFD.GPSInfo] = {1: "N"}
    return exif


@pytest.mark.parametrize(
    "options", [{}, {"quality": 40, "effort": 1, "tune": "psnr"}, {"max_error": 2}, {"size": 900}]
)
def test_it_gives_the_bytes_and_pixels_of_the_direct_calls(photo, tmp_path, options):
    path = tmp_path / "a.koh"
    photo.save(path, **options)
    assert path.read_bytes() == kohodec.encode(photo, **options)
    with Image.open(path) as image:
        assert (image.format, image.mode, image.size) == ("KOH", "RGB", (90, 70))
        np.testing.assert_array_equal(image, kohodec.decode(path))


@pytest.mark.parametrize("mode", ["1", "L", "LA", "P", "PA", "RGB", "RGBA", "I;16", "F"])
def test_modes_come_back(photo, mode):
    source = photo.convert({"I;16": "L", "PA": "P"}.get(mode, mode)).convert(mode)
    if mode.endswith("A"):
        source.putalpha(photo.getchannel("G"))
    image = opened(saved(source, lossless=True))
    assert image.mode == mode
    assert image.tobytes() == source.tobytes()
    assert image.convert("RGBA").tobytes() == source.convert("RGBA").tobytes()


def test_palette_transparency_is_known_before_loading(photo):
    source = photo.quantize(16)
    source.info["transparency"] = 3
    image = opened(saved(source))
    assert image.info["transparency"] == 3
    assert image.convert("RGBA").tobytes() == source.convert("RGBA").tobytes()


def test_opening_reads_no_pixels():
    class Counting(io.BytesIO):
        total = 0

        def read(self, size=-1):
            data = super().read(size)
            self.total += len(data)
            return data

    data = kohodec.encode(astronaut(), lossless=True)
    file = Counting(data)
    image = Image.open(file)
    assert image.size == (512, 512)
    assert file.total < len(data) / 10
    image.load()
    assert not file.closed


def test_a_loaded_image_behaves_like_any_other(photo, tmp_path):
    path = tmp_path / "a.koh"
    photo.convert("L").save(path, lossless=True)
    image = Image.open(path)
    file = image.fp
    image.load()[0, 0] = 7
    assert file.closed
    assert pickle.loads(pickle.dumps(image)).getpixel((0, 0)) == 7
    image.save(path, lossless=True)
    with Image.open(path) as again:
        again.save(path, lossless=True)
    assert kohodec.decode(path)[0, 0] == 7
    image.thumbnail((9, 9))
    assert image.size == (9, 7)


def test_a_photo_keeps_its_profile_and_orientation_and_loses_its_location(photo):
    source = opened(saved(photo, "JPEG", icc_profile=PROFILE, exif=camera_exif(), dpi=(300, 300)))
    image = opened(saved(source))
    assert (image.info["icc_profile"], image.info["dpi"]) == (PROFILE, (300, 300))
    assert not {IFD.GPSInfo, Base.Artist} & set(image.getexif())
    assert ImageOps.exif_transpose(image).size == (70, 90)
    assert opened(saved(source, metadata="all")).getexif().get_ifd(IFD.GPSInfo) == {1: "N"}
    assert opened(saved(source, icc_profile=None, exif=b"")).info.keys() == {"dpi"}


@pytest.mark.parametrize("exif", [camera_exif(), camera_exif().tobytes()], ids=["Exif", "bytes"])
def test_metadata_given_by_name_is_stored(photo, exif):
    image = opened(saved(photo, exif=exif, icc_profile=PROFILE, dpi=(72, 96)))
    assert (image.info["icc_profile"], image.info["dpi"]) == (PROFILE, (72, 96))
    assert image.getexif()[Base.Artist] == "The owner"
    assert dict(opened(saved(photo, exif=exif, metadata="safe")).getexif()) == {Base.Orientation: 6}


def test_frames_that_are_alike_become_a_stack(photo):
    bands = photo.split()
    data = saved(bands[0], save_all=True, append_images=bands[1:])
    np.testing.assert_array_equal(kohodec.decode(data), PIXELS.transpose(2, 0, 1))
    image = opened(data)
    assert [frame.tobytes() for frame in ImageSequence.Iterator(image)] == [
        band.tobytes() for band in bands
    ]
    assert saved(image, save_all=True) == data
    assert image.tell() == 2


def test_frames_may_differ_in_size_and_mode(photo):
    frames = [photo, photo.resize((9, 5)).quantize(8), photo.convert("1")]
    image = opened(saved(photo, save_all=True, append_images=frames[1:], lossless=True))
    for number in (2, 1, 0):
        image.seek(number)
        assert (image.mode, image.size) == (frames[number].mode, frames[number].size)
        assert image.convert("RGB").tobytes() == frames[number].convert("RGB").tobytes()


@pytest.mark.parametrize("pixels", [PIXELS.astype(np.uint16), np.dstack([PIXELS, PIXELS])[..., :4]])
def test_data_without_a_mode_points_to_decode(pixels):
    with pytest.raises(kohodec.KohodecError, match=r"kohodec\.decode"):
        opened(kohodec.encode(pixels))


def test_a_files_own_network_is_found_in_a_folder_above(photo, tmp_path):
    network = kohodec.Network(built_in().weights.copy(), built_in().hints)
    network.weights["filters"].flat[0] ^= 1
    network.save(tmp_path / "own.kohnet")
    path = tmp_path / "set" / "a.koh"
    path.parent.mkdir()
    photo.save(path, network=tmp_path / "own.kohnet")
    np.testing.assert_array_equal(Image.open(path), kohodec.decode(path, network=network))
    with pytest.raises(kohodec.NetworkError, match=network.hash):
        opened(path.read_bytes())


def test_pillows_size_limit_holds_for_every_frame(photo, monkeypatch):
    large = saved(photo, lossless=True)
    later = saved(photo.resize((4, 4)), save_all=True, append_images=[photo], lossless=True)
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 1000)
    with pytest.raises(Image.DecompressionBombError):
        opened(large)
    with pytest.raises(Image.DecompressionBombError):
        opened(later).seek(1)


@pytest.mark.parametrize("use", ["load", "verify"])
def test_damage_is_an_oserror_as_with_other_formats(photo, use):
    data = saved(photo, lossless=True)
    for damaged in (data[:10], data[:-50], data[:-50] + bytes(50)):
        with pytest.raises(OSError) as caught:
            getattr(opened(damaged), use)()
        assert isinstance(caught.value, kohodec.FormatError)


@pytest.mark.parametrize("options", [{"losless": True}, {"quality": 50, "lossless": True}])
def test_an_option_that_cannot_apply_leaves_no_file(photo, tmp_path, options):
    with pytest.raises(kohodec.InputError):
        photo.save(tmp_path / "a.koh", **options)
    assert not list(tmp_path.iterdir())
