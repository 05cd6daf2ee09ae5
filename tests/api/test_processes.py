"""The codec under the conditions in which people run it."""

import hashlib
import multiprocessing
import os
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from pictures import photo

import kohodec
from kohodec.native.threads import run_parallel


def round_trip(quality, threads=2):
    data = kohodec.encode(photo(70, 1400), quality, threads=threads)
    return hashlib.sha256(data + kohodec.decode(data, threads=threads).tobytes()).hexdigest()


def test_four_callers_at_once_get_what_one_gets_on_one_thread():
    qualities = [20, 50, 80, 95] * 2
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(round_trip, qualities)) == [round_trip(q, 1) for q in qualities]


@pytest.mark.parametrize("start", multiprocessing.get_all_start_methods()[:2])
def test_workers_agree_with_a_parent_that_has_used_threads(start):
    data = kohodec.encode(photo(70, 1400), threads=2)
    expected = kohodec.decode(data, threads=2)
    with multiprocessing.get_context(start).Pool(1) as pool:
        assert pool.apply_async(kohodec.encode, [photo(70, 1400)]).get(300) == data
        assert (pool.apply_async(kohodec.decode, [data]).get(300) == expected).all()


def test_jobs_keep_their_order_raise_the_earliest_error_and_leave_no_thread():
    threads = threading.active_count()
    assert run_parallel(lambda n: n * n, range(50), 4) == [n * n for n in range(50)]
    with pytest.raises(KeyError, match="7"):
        run_parallel(dict.fromkeys(range(7)).__getitem__, range(50), 4)
    assert threading.active_count() == threads


def test_plain_use_imports_no_heavy_library():
    code = (
        "import sys, kohodec; assert 'numba' not in sys.modules\n"
        "from kohodec.samples import astronaut\n"
        "kohodec.decode(kohodec.encode(astronaut()))\n"
        "heavy = {'sklearn', 'matplotlib', 'dask', 'zarr', 'tifffile', 'imagecodecs'}\n"
        "print(*heavy & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""


class Install:
    """A copy of the package, in which one small kernel stands for all."""

    CODE = (
        "import numpy, kohodec.native.cache as cache, kohodec.coding.survey as survey\n"
        "cache.compile_listeners.append(lambda: print('compiled'))\n"
        "print(survey.may_be_mask(numpy.zeros((2, 2, 1), 'u1')))"
    )

    def __init__(self, folder):
        self.package = folder / "kohodec"
        source = Path(kohodec.__file__).parent
        shutil.copytree(source, self.package, ignore=shutil.ignore_patterns("__pycache__"))

    def run(self):
        nowhere = os.devnull + "/home"
        environment = {"PYTHONPATH": str(self.package.parent), "HOME": nowhere}
        command = [sys.executable, "-c", self.CODE]
        return subprocess.check_output(command, env=environment, text=True).split()


def test_a_cut_off_cache_and_an_upgrade_compile_again(tmp_path):
    install = Install(tmp_path)
    assert install.run() == ["compiled", "True"]
    assert install.run() == ["True"]
    for entry in install.package.rglob("*.kernel"):
        entry.write_bytes(entry.read_bytes()[:-100])
    assert install.run() == ["compiled", "True"]
    with (install.package / "native" / "bits.py").open("a") as imported:
        imported.write("# A later version.\n")
    assert install.run() == ["compiled", "True"]


def test_an_install_with_nowhere_to_write_works(tmp_path):
    install = Install(tmp_path)
    (install.package / "__pycache__").touch()  # Unlike permissions, this stops root too.
    assert install.run() == ["compiled", "True"]
    assert not list(tmp_path.rglob("*.kernel"))
