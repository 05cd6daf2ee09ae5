import io

import numpy as np
import pytest
import tifffile
from file_samples import noise, photo, pixels_of, read, saved, written
from PIL import Image

from kohodec.errors import InputError
from kohodec.metadata.policy import apply_policy
from kohodec.picture import Picture

STACK = noise((2, 3, 2, 6, 7), np.uint16)


def tiff_of(*writes, **file_options):
    buffer = io.BytesIO()
    with tifffile.TiffWriter(buffer, **file_options) as writer:
        for data, options in writes:
            writer.write(data, **options)
    return buffer.getvalue()


def opened(content):
    return tifffile.TiffFile(io.BytesIO(content))


def through(content, policy="safe"):
    picture, dropped = apply_policy(read(content), policy)
    restored, notes = written(picture, ".tif")
    assert not notes
    return restored, dropped


def assert_same_arrays(first, second):
    for theirs, ours in zip(opened(first).series, opened(second).series, strict=True):
        assert (ours.axes, ours.dtype) == (theirs.axes, theirs.dtype)
        assert np.array_equal(ours.asarray(), theirs.asarray())


GREY = {"photometric": "minisblack"}
PLANAR = {"planarconfig": "separate"}
CASES = {
    "deep colour": (noise((6, 7, 3), np.uint16), {"compression": "lzw", "predictor": True}),
    "planar": (noise((3, 6, 7), np.uint16), {"photometric": "rgb", **PLANAR}),
    "planar stack": (noise((2, 3, 6, 7)), {"photometric": "rgb", **PLANAR}),
    "planar bands": (noise((9, 6, 7), np.int16), {**GREY, **PLANAR}),
    "bands": (noise((6, 7, 9), np.float32), {**GREY, "planarconfig": "contig"}),
    "depth last": (noise((6, 7, 9)), {"metadata": {"axes": "YXZ"}}),
    "one band": (noise((6, 7, 1)), {}),
    "stack": (STACK, GREY),
    "stack of one": (noise((1, 6, 7)), {}),
    "tiles": (noise((40, 40), np.float64), {"tile": (16, 16), "compression": "zlib"}),
    "volume": (noise((5, 16, 16)), {"tile": (2, 16, 16), "volumetric": True}),
    "bits": (noise((6, 13), bool), {}),
    "white is zero": (noise((6, 7), np.uint16), {"photometric": "miniswhite"}),
    "alpha": (noise((6, 7, 4)), {}),
    "premultiplied": (noise((6, 7, 4)), {"photometric": "rgb", "extrasamples": [1]}),
    "fourth band": (noise((6, 7, 4)), {"photometric": "rgb", "extrasamples": [0]}),
    "deep inks": (noise((6, 7, 4), np.uint16), {"photometric": "separated"}),
    "palette": (noise((6, 7)), {"colormap": noise((3, 256), np.uint16)}),
    "deep palette": (noise((6, 7), np.uint16), {"colormap": noise((3, 65536), np.uint16)}),
}


@pytest.mark.parametrize("byteorder", "<>")
@pytest.mark.parametrize("case", CASES)
def test_arrays_come_back_with_their_meaning(case, byteorder):
    source = tiff_of(CASES[case], byteorder=byteorder, bigtiff=byteorder == ">")
    restored, _ = through(source)
    assert_same_arrays(source, restored)
    theirs, ours = opened(source).pages.first, opened(restored).pages.first
    assert (ours.photometric, ours.extrasamples) == (theirs.photometric, theirs.extrasamples)
    assert np.array_equal(ours.colormap, theirs.colormap)


@pytest.mark.parametrize("axes", ["YXC", "CYX", "YXZ", "ZCYX", "YXZC", "TZYXC", "XY"])
def test_any_axes_can_be_written(axes):
    pixels = noise((3, 4, 5, 6, 2)[: len(axes)], np.uint16)
    content, _ = written(Picture.of(pixels, axes), ".tif")
    (series,) = read(content).series
    assert series.axes == axes
    assert np.array_equal(series.to_array(), pixels)
    assert np.array_equal(opened(content).asarray(), pixels)


def test_bands_that_were_saved_as_many_pages_are_read_as_one():
    pixels = noise((6, 7, 9))
    source = tiff_of((pixels, {"metadata": {"axes": "YXC"}}))
    assert read(source).page_count == 1
    assert_same_arrays(source, through(source)[0])


@pytest.mark.parametrize("photometric", [2, 3, 4, 5, 8, 77, 32803, 34892])
@pytest.mark.parametrize("bands", [2, 4])
def test_whatever_is_read_can_be_written_back(photometric, bands):
    pixels = noise((6, 7, bands), np.uint16)
    buffer = io.BytesIO(tiff_of((pixels, {**GREY, "planarconfig": "contig", "metadata": None})))
    tifffile.TiffFile(buffer).pages.first.tags[262].overwrite(photometric)
    assert np.array_equal(opened(through(buffer.getvalue())[0]).asarray(), pixels)


def test_white_as_zero_shows_alike_in_png():
    source = tiff_of((noise((6, 7)), {"photometric": "miniswhite"}))
    shown = Image.open(io.BytesIO(written(read(source), ".png")[0]))
    assert np.array_equal(shown, Image.open(io.BytesIO(source)))


@pytest.mark.parametrize("options", [{"compression": "jpeg"}, {"compression": "packbits"}])
@pytest.mark.parametrize("mode", ["RGB", "CMYK", "YCbCr"])
def test_other_colour_models_give_the_right_rgb(mode, options):
    source = saved(Image.fromarray(photo()).convert(mode), "TIFF", **options)
    assert np.abs(pixels_of(source).astype(int) - photo()).mean() < 5


@pytest.mark.parametrize("byteorder", "<>")
@pytest.mark.parametrize("truncate", [False, True])
def test_an_imagej_stack_keeps_its_calibration_and_loses_its_notes(byteorder, truncate):
    luts = [noise((3, 256), seed=seed) for seed in (1, 2)]
    items = {"axes": "TZCYX", "spacing": 0.5, "unit": "um", "Ranges": (0.0, 9.0, 1.0, 8.0)}
    items |= {"LUTs": luts, "Info": "Patient: Jane Secret"}
    options = {"metadata": items, "resolution": (2.5, 2.5), "truncate": truncate}
    source = tiff_of((STACK, options), imagej=True, byteorder=byteorder)
    assert np.array_equal(pixels_of(source), STACK)

    restored, dropped = through(source)
    assert_same_arrays(source, restored)
    assert "ImageJ notes, labels and overlays" in dropped
    kept = opened(restored).imagej_metadata
    assert (kept["spacing"], kept["unit"], kept["Ranges"]) == (0.5, "um", items["Ranges"])
    assert np.array_equal(kept["LUTs"], luts)
    assert "Info" not in kept
    assert opened(restored).pages.first.description == opened(source).pages.first.description
    assert opened(restored).pages.first.resolution == (2.5, 2.5)

    assert opened(through(source, "all")[0]).imagej_metadata["Info"] == items["Info"]
    assert_same_arrays(source, through(source, "none")[0])


def ome_tiff(change=lambda text: text):
    first = {
        "metadata": {"axes": "TZCYX", "PhysicalSizeX": 0.25, "PhysicalSizeXUnit": "µm"},
        **GREY,
    }
    buffer = io.BytesIO(tiff_of((STACK, first), (photo(), {}), ome=True))
    text = change(opened(buffer.getvalue()).ome_metadata)
    tifffile.TiffFile(buffer).pages.first.tags[270].overwrite(text.encode())
    return buffer.getvalue()


def test_an_ome_description_comes_back_as_it_was():
    source = ome_tiff()
    restored, _ = through(source)
    assert_same_arrays(source, restored)
    assert opened(restored).ome_metadata == opened(source).ome_metadata


def test_safe_takes_names_and_serial_numbers_out_of_ome():
    private = (
        '<Experimenter ID="Experimenter:0" LastName="Secret"/><Instrument ID="Instrument:0">'
        '<Objective ID="Objective:0" LensNA="1.4" SerialNumber="Secret"/></Instrument><Image '
    )
    source = ome_tiff(lambda text: text.replace("<Image ", private, 1))
    restored, dropped = through(source)
    assert {"owner", "serial number"} <= set(dropped)
    assert b"Secret" not in restored
    assert all(kept in opened(restored).ome_metadata for kept in ("µm", '"0.25"', 'LensNA="1.4"'))
    assert_same_arrays(source, restored)


def test_ome_planes_that_are_stored_out_of_order_stay_right():
    planes = "".join(
        f'<TiffData IFD="{11 - n}" FirstC="{n % 2}" FirstZ="{n // 2 % 3}" FirstT="{n // 6}" '
        'PlaneCount="1"/>'
        for n in range(12)
    )
    source = ome_tiff(lambda text: text.replace('<TiffData IFD="0" PlaneCount="12"/>', planes))
    assert np.array_equal(pixels_of(source), STACK[::-1, ::-1, ::-1])
    assert_same_arrays(source, through(source)[0])


def test_pages_of_different_sizes_keep_their_order_and_their_tags():
    pages = [
        noise(shape, seed=n) for n, shape in enumerate([(64, 64), (32, 32), (64, 64), (64, 64)])
    ]
    writes = [(page, {"metadata": None, "description": f"p{n}"}) for n, page in enumerate(pages)]
    restored = opened(through(tiff_of(*writes), "all")[0]).pages
    assert [page.description for page in restored] == ["p0", "p1", "p2", "p3"]
    assert all(np.array_equal(a.asarray(), b) for a, b in zip(restored, pages, strict=True))
    assert np.array_equal(pixels_of(tiff_of(*writes), frame=3), pages[3])


def test_georeferencing_is_location_and_no_data_is_calibration():
    tags = [(33922, 12, 6, (0, 0, 0, 5e5, 4e6, 0), True), (42113, 2, 0, "-9999", True)]
    items = {"spacing": 2, "operator": "Secret"}
    source = tiff_of((noise((6, 7), np.int16), {"extratags": tags, "metadata": items}))
    restored, dropped = through(source)
    assert "georeferencing" in dropped
    assert 33922 not in opened(restored).pages.first.tags
    assert opened(restored).pages.first.nodata == -9999
    assert opened(restored).shaped_metadata[0] == {"shape": [6, 7], "axes": "YX", "spacing": 2}
    assert opened(through(source, "all")[0]).pages.first.tags[33922].value == tags[0][3]


@pytest.mark.parametrize("subifds", [1, None])
def test_a_pyramid_is_refused_by_name(subifds):
    plain = {"metadata": None, "tile": (16, 16)}
    top = noise((64, 64)), plain | {"subifds": subifds}
    with pytest.raises(InputError, match="pyramid"):
        read(tiff_of(top, (noise((32, 32)), plain | {"subfiletype": 1})))


def test_a_multi_file_set_is_refused_by_name():
    elsewhere = 'PlaneCount="1"><UUID FileName="b.ome.tif">urn:uuid:b</UUID></TiffData>'
    with pytest.raises(InputError, match="multi-file"):
        read(ome_tiff(lambda text: text.replace('PlaneCount="1"/>', elsewhere)))


@pytest.mark.parametrize("options", [{"imagej": True}, {"ome": True}, {"shaped": False}, {}])
@pytest.mark.parametrize("compression", [None, "zlib"])
def test_a_stack_cut_short_never_passes_for_a_shorter_one(options, compression):
    stack = noise((6, 16, 16))
    content = tiff_of((stack, {"compression": compression}), **options)
    for length in range(8, len(content), 37):
        try:
            assert np.array_equal(pixels_of(content[:length]), stack)
        except InputError:
            continue
