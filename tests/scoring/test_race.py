import json
import subprocess
import sys
from pathlib import Path

from PIL import Image

from kohodec.samples import astronaut
from kohodec.scoring.measure import Stopwatch, measure
from kohodec.scoring.ours import mixture

RACE = Path(__file__).parents[2] / "benchmarks" / "race.py"


def test_the_race_prints_every_row(tmp_path):
    face = astronaut()[60:156, 180:276]
    Image.fromarray(face).save(tmp_path / "face.png")
    points = measure(mixture("psnr", effort=5), face, Stopwatch())
    twice = {"psnr": [p.psnr for p in points], "bpp": [16 * p.size / 96**2 for p in points]}
    (tmp_path / "curves.json").write_text(json.dumps({"twice": twice}))
    command = [RACE, tmp_path, "--published", tmp_path / "curves.json", "--curve", "twice"]
    lines = subprocess.check_output([sys.executable, *command], text=True).splitlines()
    rows = dict(line.strip("| ").split(" | ") for line in lines[2:])
    assert len(rows) == 29
    assert rows["Effort 5, size at equal PSNR against the published twice curve"] == "-50.0%"
    assert rows["Default settings, size at equal SSIMULACRA2 against `jpeg`"].startswith("-")
