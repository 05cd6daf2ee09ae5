"""Set up `.venv` beside this file, and run the demo or the tests in it. It needs only Python."""

import argparse
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def run(*arguments: str) -> None:
    status = subprocess.call([PYTHON, "-m", *arguments], cwd=ROOT)
    if status:
        sys.exit(status)


def install(requirement: str) -> None:
    if not PYTHON.exists():
        venv.create(ENVIRONMENT, with_pip=True)
    print(f"Installing into {ENVIRONMENT.name} ...", file=sys.stderr)
    run("pip", "install", "--quiet", "--editable", requirement)


def demo() -> None:
    install(".")
    (ROOT / "demo").mkdir(exist_ok=True)
    photo, packed = "src/kohodec/samples/astronaut.png", "demo/astronaut.koh"
    run("kohodec", "compress", photo, "-o", packed, "--force")
    run("kohodec", "decompress", packed, "-o", "demo/astronaut.png", "--force")


def test() -> None:
    install(".[dev]")
    run("pytest", "--quiet", "--numprocesses=auto", "--maxprocesses=4")


if __name__ == "__main__":
    tasks = {"demo": demo, "test": test}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=tasks)
    tasks[parser.parse_args().task]()
