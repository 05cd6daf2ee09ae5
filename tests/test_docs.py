"""Runs the examples in the README and the docs, each page in order in a folder of its own.

Every `python` fence runs, and every line of an `sh` fence that starts with `kohodec`. A fence that
cannot run in a test, say for want of a cluster, is marked `notest` after its language.
"""

import os
import re
import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np
import pytest
import tifffile
from PIL import Image

from kohodec.samples import astronaut

ROOT = Path(__file__).parents[1]
FENCE = re.compile(r"^ *```([^\n]*)\n(.*?)^ *```", re.MULTILINE | re.DOTALL)


def examples(page):
    """Yield the language, first line number and source of each example."""
    text = page.read_text("utf-8")
    for fence in FENCE.finditer(text):
        language, source = fence[1].strip(), textwrap.dedent(fence[2])
        line = text.count("\n", 0, fence.start(2))
        if language == "python":
            yield language, line, source
        elif language == "sh":
            for command in source.replace("\\\n", " ").splitlines():
                if command.startswith("kohodec "):
                    yield language, line, command


def write_inputs():
    """The files that examples may take for granted."""
    photo = Image.fromarray(astronaut()).reduce(2)
    photo.save("photo.png")
    photo.save("photo.jpg", quality=90)
    Path("photos").mkdir()
    for name, corner in {"a.png": 0, "b.jpg": 64, "c.png": 128}.items():
        photo.crop((corner, corner, corner + 128, corner + 128)).save(f"photos/{name}")
    Path("photos/labels.txt").write_text("a.png flag\nb.jpg face\nc.png helmet\n")
    planes = np.asarray(photo).transpose(2, 0, 1).astype(np.uint16) * 16
    tifffile.imwrite("scan.tif", planes[1])
    tifffile.imwrite("stack.tif", planes, imagej=True, metadata={"axes": "ZYX"})
    photo.putalpha(Image.radial_gradient("L").point(lambda distance: 2 * (180 - distance)))
    photo.save("logo.png")


PAGES = [page for page in (ROOT / "README.md", *ROOT.glob("docs/**/*.md")) if any(examples(page))]


@pytest.mark.parametrize("page", sorted(PAGES), ids=lambda page: str(page.relative_to(ROOT)))
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    write_inputs()
    namespace = {"__name__": "__main__"}
    for language, line, source in examples(page):
        if language == "python":
            # Blank lines in front make a traceback name the line of the page.
            exec(compile("\n" * line + source, str(page), "exec"), namespace)
        else:
            done = subprocess.run(
                source, shell=True, stdin=subprocess.DEVNULL, capture_output=True, errors="replace"
            )
            assert done.returncode == 0, f"{page.name}:{line}: {source}\n{done.stderr}"
