import io
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import tifffile
from file_samples import SECRETS, camera_jpeg, noise, photo, saved
from pictures import psnr
from PIL import Image

import kohodec
from kohodec.cli.options import parse_size
from kohodec.native.cache import compile_listeners


def test_compress_reports_the_true_figures_and_decompress_restores(run):
    line = run("compress a.png").out
    size = Path("a.png.koh").stat().st_size
    run("decompress a.png.koh -o b.png")
    decoded = np.asarray(Image.open("b.png"))
    assert np.array_equal(decoded, kohodec.decode(kohodec.encode(photo())))
    assert f"PSNR {psnr(photo(), decoded):.2f} dB" in line
    assert f"{8 * size / (48 * 64):.3f} bpp" in line
    assert f"ratio {Path('a.png').stat().st_size / size:.2f}" in line


def test_targets_are_met_by_the_file_on_disk(run):
    run("compress a.png -o size.koh --size 0.6kB")
    assert 500 < Path("size.koh").stat().st_size <= 600
    run("compress a.png -o psnr.koh --psnr 38")
    assert psnr(photo(), kohodec.decode("psnr.koh")) >= 38
    run("compress a.png -o bound.koh --max-error 2")
    assert np.abs(kohodec.decode("bound.koh") - photo().astype(int)).max() == 2
    assert len(run("compress a.png -o none.koh --size 9", status=1).errors) == 1


def test_sizes_are_parsed():
    sizes = [parse_size(text) for text in ("50000", "50kB", "50 k", "1.1MB", "2KiB", "7B")]
    assert sizes == [50000, 50000, 50000, 1100000, 2048, 7]


@pytest.mark.parametrize(
    "line",
    [
        "compress",
        "compress a.png --nonsense",
        "compress a.png -q 50 --lossless",
        "compress a.png -q 101",
        "compress a.png -q nan",
        "compress a.png --size big",
        "compress a.png --lossless --tune psnr",
        "compress a.png --neurons 4",
        "compress a.png --seed 0",
        "compress a.png --text",
        "compress a.png --method kohonen -q 50",
        "compress a.png --method rbf --text",
        "compress a.png --method jpeg",
        "compress a.png --metadata some",
        "compress a.png -j 0",
        "compress a.png a.png -o both.koh",
        "compress . -o -",
        "compress a.png -o - --json",
        "decompress a.koh --region 5,5,5,5",
        "decompress a.koh --shape 5",
        "decompress a.koh -o a.doc",
        "decompress a.koh -o b.png --format tif",
        "verify . --against a.png",
    ],
)
def test_wrong_usage_is_one_line_and_status_2(run, tree, line):
    result = run(line, status=2)
    assert result.err.count("\n") == len(result.errors) == 1
    assert list(tree(".")) == ["a.png"]


def test_help_groups_the_options_and_names_the_textbook_method(run):
    text = " ".join(run("compress --help").out.split())
    assert all(words in text for words in ("not the textbook", "Classic methods", "Target"))


@pytest.mark.parametrize("command", ["decompress", "verify", "info"])
@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[: len(data) // 2],
        lambda data: data[:7] + bytes([data[7] ^ 1]) + data[8:],
        lambda data: b"hello",
        lambda data: Path("a.png").read_bytes(),
    ],
)
def test_a_bad_file_gets_one_line_and_no_output(run, tree, command, damage):
    Path("bad.koh").write_bytes(damage(kohodec.encode(photo(), lossless=True)))
    result = run(f"{command} bad.koh", status=1)
    assert re.fullmatch(r"error: bad\.koh: .*\n", result.err)
    assert "unexpected" not in result.err
    assert set(tree(".")) == {"a.png", "bad.koh"}


def test_bad_sources_are_named(run):
    Path("notes.txt").write_text("hello")
    Path("line\nbreak.png").write_bytes(b"")
    errors = run("compress notes.txt missing.png", "line\nbreak.png", status=1).errors
    assert [error.split(": ")[1] for error in errors] == [
        *("notes.txt", "missing.png", r"line\nbreak.png")
    ]


def test_nothing_is_replaced_without_force(run):
    Path("a.png.koh").write_bytes(b"precious")
    assert "--force" in run("compress a.png", status=1).err
    assert Path("a.png.koh").read_bytes() == b"precious"
    run("compress a.png --force")
    source = Path("a.png").read_bytes()
    run("decompress a.png.koh", status=1)
    assert Path("a.png").read_bytes() == source


@pytest.mark.parametrize("link", [None, Path.symlink_to, Path.hardlink_to])
def test_an_input_is_never_replaced(run, link):
    source = Path("a.png").read_bytes()
    if link:
        link(Path("link"), "a.png")
    error = run(f"compress a.png --force -o {'link' if link else 'a.png'}", status=1).err
    assert "also an input" in error
    assert Path("a.png").read_bytes() == source


def test_a_private_source_gives_a_private_output(run):
    Path("a.png").chmod(0o600)
    run("compress a.png --lossless")
    assert Path("a.png.koh").stat().st_mode & 0o777 == 0o600


def test_the_command_says_what_it_dropped(run):
    Path("b.jpg").write_bytes(camera_jpeg())
    notes = run("compress b.jpg").err
    assert all(kind in notes for kind in ("location", "owner", "serial number", "maker note"))
    run("decompress b.jpg.koh")
    assert not any(secret in Path("b.jpg.png").read_bytes() for secret in SECRETS)
    assert "dropped" not in run("compress b.jpg --metadata all -o all.koh").err
    run("decompress all.koh")
    assert all(secret in Path("all.png").read_bytes() for secret in SECRETS)


@pytest.mark.parametrize(
    ("pixels", "options", "reason"),
    [
        (noise((5, 9, 9)), {}, "a stack"),
        (noise((9, 9), np.uint16), {}, "16-bit data"),
        (photo(), {"photometric": "minisblack", "planarconfig": "contig"}, "several bands"),
    ],
)
def test_measurements_are_kept_exact_and_the_command_says_so(run, pixels, options, reason):
    tifffile.imwrite("b.tif", pixels, **options)
    assert re.search(f"losslessly.*{reason}", run("compress b.tif").err)
    run("decompress b.tif.koh -o out/")
    assert np.array_equal(tifffile.imread("out/b.tif"), pixels)


def test_a_region_of_an_ome_stack_has_a_true_description(run):
    stack = noise((5, 20, 30), np.uint16)
    tifffile.imwrite("b.ome.tif", stack, metadata={"axes": "ZYX"})
    run("compress b.ome.tif")
    run("decompress b.ome.tif.koh --region 3,4,13,9 -o part.tif")
    with tifffile.TiffFile("part.tif") as part:
        assert part.series[0].kind == "ome"
        assert np.array_equal(part.asarray(), stack[:, 4:9, 3:13])
    assert "5 pages" in run("decompress b.ome.tif.koh --format png", status=1).err
    run("decompress b.ome.tif.koh --max-samples 600 --format npy")
    run("decompress b.ome.tif.koh --max-samples 599 -o no.npy", status=1)


def test_info_describes_a_file(run):
    Path("b.png").write_bytes(saved(noise((5, 6, 4)), "PNG"))
    run("compress b.png --max-error 3")
    facts = run("info b.png.koh --json").json
    assert (facts["shape"], facts["dtype"], facts["alpha"]) == ([5, 6, 4], "uint8", True)
    assert (facts["max_error"], facts["method"], facts["pages"]) == (3, "mixture", 1)
    assert "max error 3" in run("info b.png.koh").out
    assert "classic method" in run("info b.png.koh --codebook c.png", status=1).err


def test_the_classic_flags_reach_the_codec(run):
    run("compress a.png --method kohonen --neurons 8 --block 4 --epochs 2 --seed 3 --spread")
    method = kohodec.Classic("kohonen", neurons=8, block=4, epochs=2, seed=3, spread=True)
    expected = kohodec.decode(kohodec.encode(photo(), method=method))
    assert np.array_equal(kohodec.decode("a.png.koh"), expected)
    assert re.search(r"table .*indices", run("info a.png.koh --codebook book.png").out)
    assert Image.open("book.png").mode == "RGB"
    run("info a.png.koh --codebook book.png", status=1)


def test_the_text_format_decodes_with_and_without_its_first_line(run):
    assert "brightness" in run("compress a.png --method unit --neurons 4 --as-published --text").err
    run("compress a.png --method kohonen --neurons 4 --text -o book.txt")
    run("decompress book.txt -o whole.png")
    run("verify book.txt --against a.png")
    assert run("info a.png.koh.txt --json").json["method"] == "unit"
    Path("bare.txt").write_text(Path("book.txt").read_text().split("\n", 1)[1])
    run("decompress bare.txt", status=1)
    run("decompress bare.txt --shape 64x48")
    assert np.array_equal(Image.open("bare.txt.png"), Image.open("whole.png"))


def test_compiling_is_announced_once(run, monkeypatch):
    def compiling(*arguments, **options):
        for listener in compile_listeners * 3:
            listener()
        return write_picture(*arguments, **options)

    write_picture = kohodec.api.write_picture
    monkeypatch.setattr(kohodec.api, "write_picture", compiling)
    assert run("compress a.png --lossless").err.count("compiling") == 1


def test_pipes_work_and_heavy_libraries_stay_unloaded():
    def command(*arguments, content):
        line = [sys.executable, "-X", "importtime", "-m", "kohodec", *arguments]
        done = subprocess.run(line, input=content, capture_output=True, check=True)
        loaded = set(re.findall(r"\| +([\w.]+)\n", done.stderr.decode()))
        heavy = "sklearn scipy.linalg matplotlib dask zarr tifffile imagecodecs rich tqdm"
        assert "numpy" in loaded
        assert loaded.isdisjoint(heavy.split())
        return done.stdout

    packed = command("compress", "-", "--lossless", content=saved(photo(), "PNG"))
    restored = command("decompress", "-", "-o", "-", "--format", "bmp", content=packed)
    assert np.array_equal(Image.open(io.BytesIO(restored), formats=["BMP"]), photo())


def write_map(dtype, mark):
    heights = photo()[..., 1].astype(dtype) // 2 + 20
    heights[:9] = mark
    tifffile.imwrite("map.tif", heights, extratags=[(42113, "s", 0, str(mark), True)])
    return heights


@pytest.mark.parametrize("metadata", ["safe", "none"])
@pytest.mark.parametrize(("dtype", "mark"), [("i2", -9999), ("f4", -9999), ("u1", 254)])
def test_a_maps_missing_samples_stay_missing(run, dtype, mark, metadata):
    heights = write_map(dtype, mark)
    run(f"compress map.tif --max-error 2 --metadata {metadata}")
    run("decompress map.tif.koh -o back.tif")
    with tifffile.TiffFile("back.tif") as file:
        assert file.pages[0].nodata == mark
        restored = file.asarray()
    assert np.array_equal(restored == mark, heights == mark)
    assert 0 < np.abs(restored.astype(float) - heights).max() <= 2


def test_a_maps_missing_samples_are_not_blurred(run):
    write_map("f4", -9999)
    assert "--max-error" in run("compress map.tif -q 90", status=1).err
    heights = write_map("u1", 0)
    assert "missing samples" in run("compress map.tif").err
    assert np.array_equal(kohodec.decode("map.tif.koh"), heights)


def test_decompress_does_not_advise_replacing_the_original(run):
    run("compress a.png")
    (error,) = run("decompress a.png.koh", status=1).errors
    assert "the original" in error
    assert "--force" not in error
