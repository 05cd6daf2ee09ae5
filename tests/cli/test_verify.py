import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from file_samples import camera_jpeg, photo, saved

import kohodec


@pytest.mark.parametrize("target", ["--lossless", "--max-error 2", "--psnr 35", "-q 50"])
def test_a_true_archive_passes_and_a_changed_source_does_not(run, data, target):
    run(f"compress data -o out {target}")
    assert "4 files: 4 verified" in run("verify out --against data").out
    run("verify out/one.png.koh --against data/one.png")
    changed = photo()
    changed[5, 5] ^= 16
    (data / "one.png").write_bytes(saved(changed, "PNG"))
    (error,) = run("verify out --against data", status=1).errors
    assert "one.png.koh" in error
    run("verify out")


def test_sources_without_an_output_are_listed(run, data):
    run("compress data -o out --lossless")
    Path("out/cats/labels.txt").unlink()
    (data / "link.png").hardlink_to(data / "one.png")
    files = run("verify out --against data --json", status=1).json["files"]
    missing = [file["input"] for file in files if file["status"] == "no output"]
    assert missing == ["data/cats/labels.txt", "data/link.png"]


def test_a_source_is_no_proof_of_itself(run, data):
    run("compress data --lossless")
    (data / "one.png.koh").unlink()
    assert "data/one.png: no output" in run("verify data --against data", status=1).out


def test_damage_and_swapped_files_are_found(run, data):
    run("compress data -o out -q 50")
    shutil.copy("out/cats/two.png.koh", "out/one.png.koh")
    Path("out/cats/labels.txt").write_text("two,dog\n")
    assert len(run("verify out --against data", status=1).errors) == 2
    damaged = bytearray(Path("out/one.png.koh").read_bytes())
    damaged[-20] ^= 1
    Path("out/one.png.koh").write_bytes(damaged)
    assert "checksum" in run("verify out", status=1).errors[0]


def test_a_file_from_the_api_is_judged_by_its_pixels(run):
    Path("a.png.koh").write_bytes(kohodec.encode(photo()))
    run("verify a.png.koh --against a.png")
    for other in (np.invert(photo()), photo(47)):
        Path("a.png.koh").write_bytes(kohodec.encode(other))
        run("verify a.png.koh --against a.png", status=1)


def test_metadata_that_only_the_source_has_is_named(run):
    Path("b.jpg").write_bytes(camera_jpeg())
    run("compress b.jpg --lossless")
    assert "location" in run("verify b.jpg.koh --against b.jpg").err
    Path("b.jpg").write_bytes(camera_jpeg(orientation=3))
    assert "orientation" in run("verify b.jpg.koh --against b.jpg", status=1).err


def test_nothing_to_verify_is_no_success(run):
    run("verify .", status=1)


@pytest.mark.skipif(os.name != "posix", reason="only there can a reader flush a file")
def test_what_passes_against_its_source_is_on_the_disk(run, data, monkeypatch):
    run("compress data -o out --lossless")
    flushed = set()
    monkeypatch.setattr(os, "fsync", lambda descriptor: flushed.add(os.fstat(descriptor).st_ino))
    run("verify out --against data")
    files = [path for path in Path("out").rglob("*") if path.is_file()]
    assert flushed == {path.stat().st_ino for file in files for path in (file, file.parent)}
