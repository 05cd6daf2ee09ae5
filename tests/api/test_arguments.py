import io

import numpy as np
import pytest
from pictures import cut_out, photo, psnr
from PIL import Image

import kohodec
from kohodec.api import classic_payload


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"quality": 50, "size": 900}, "quality and size are different targets"),
        ({"max_error": 0, "lossless": True}, "different targets"),
        ({"quality": 101}, "from 0 to 100"),
        ({"quality": "high"}, "quality"),
        ({"quality": True}, "quality"),
        ({"psnr": float("nan")}, "psnr"),
        ({"max_error": -1}, "max_error"),
        ({"max_error": float("inf")}, "max_error"),
        ({"size": 0.5}, "size"),
        ({"effort": 6}, "effort"),
        ({"threads": 0}, "threads"),
        ({"lossless": "no"}, "lossless"),
        ({"tune": "ssim"}, "tune"),
        ({"tune": "psnr", "lossless": True}, "tune does not apply"),
        ({"fill_value": 0}, "fill_value does not apply"),
        ({"fill_value": 256, "max_error": 1}, "not a value of type uint8"),
        ({"method": "jpeg"}, "no method"),
        ({"method": "kohonen", "quality": 50}, "quality does not apply"),
        ({"method": "kohonen", "alpha": True}, "grey or RGB"),
        ({"metadata": "some"}, "metadata"),
        ({"axes": "YX"}, "does not fit"),
        ({"axes": "ZZX"}, "one Y and one X"),
        ({"axes": "YXZ", "alpha": True}, "alpha"),
        ({"network": 7}, "network"),
    ],
)
def test_an_argument_that_cannot_apply_is_an_error(options, message):
    with pytest.raises(kohodec.InputError, match=message):
        kohodec.encode(photo(), **options)


@pytest.mark.parametrize(
    ("image", "message"),
    [
        (np.zeros((4, 4), np.int64), "int64"),
        (np.zeros((4, 4), complex), "complex"),
        (np.zeros((0, 4), np.uint8), "no pixels"),
        (np.zeros(4, np.uint8), "no picture"),
        (np.zeros((4, 4, 5), np.uint8), "axes"),
        (np.ma.masked_equal(np.eye(4), 1), "mask"),
        ("photo.png", "not str"),
        (None, "NoneType"),
    ],
)
def test_what_is_no_picture_is_refused(image, message):
    with pytest.raises(kohodec.InputError, match=message):
        kohodec.encode(image)


def test_numpy_scalars_and_zeros_are_arguments_too():
    assert kohodec.encode(photo(), np.float32(0), effort=np.int8(1)) == kohodec.encode(
        photo(), 0, effort=1
    )
    assert kohodec.encode(photo(), max_error=0) == kohodec.encode(photo(), lossless=True)


def test_a_pil_image_says_what_is_alpha_and_brings_its_metadata():
    image = Image.fromarray(cut_out(0))
    image.info.update(icc_profile=b"profile" * 30, xmp=b"<x>where I live</x>")
    facts = kohodec.info(kohodec.encode(image))
    assert (facts.alpha, facts["shape"], facts["dtype"]) == (True, (128, 128, 4), "uint8")
    assert facts.metadata == {"icc": b"profile" * 30}
    assert "xmp" in kohodec.info(kohodec.encode(image, metadata="all")).metadata
    assert kohodec.info(kohodec.encode(image, alpha=False)).max_error == 0


def test_decode_takes_buffers_paths_and_open_files(tmp_path):
    data = kohodec.encode(photo(), lossless=True)
    (path := tmp_path / "a.koh").write_bytes(data)
    inside = io.BytesIO(b"skip" + data)
    inside.seek(4)
    for source in (
        bytearray(data),
        memoryview(data),
        np.frombuffer(data, "u1"),
        path,
        str(path),
        inside,
    ):
        assert kohodec.info(source).shape == photo().shape
        pixels = kohodec.decode(source)
        assert np.array_equal(pixels, photo())
        assert pixels.flags.writeable
    with pytest.raises(kohodec.InputError, match="not int"):
        kohodec.decode(5)


def test_a_classic_method_travels_in_the_same_container():
    grey = photo()[..., 0]
    data = kohodec.encode(grey, method=kohodec.Classic("kohonen", neurons=16, block=4))
    decoded = kohodec.decode(data)
    assert 20 < psnr(grey, decoded) < 40
    assert (kohodec.info(data).method, kohodec.info(data).network) == ("kohonen", None)
    assert np.array_equal(kohodec.decode(data, region=(3, 4, 50, 60)), decoded[4:60, 3:50])
    assert classic_payload(data) in data
