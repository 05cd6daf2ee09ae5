import os
import signal
import threading
import time
from pathlib import Path

import distributed
from file_samples import noise, saved


def test_a_cluster_writes_the_same_bytes_though_a_worker_is_killed(run, data, tree):
    for number in range(200):
        (data / f"{number}.bmp").write_bytes(saved(noise((64, 64, 3), seed=number), "BMP"))
    (data / "broken.png").write_bytes(b"")
    run("compress data -o here --max-error 1", status=1)
    written_at_kill = []

    def kill_midway(process):
        deadline = time.monotonic() + 120
        while len(list(Path("there").glob("*.koh"))) < 5 and time.monotonic() < deadline:
            time.sleep(0.002)
        os.kill(process, signal.SIGKILL)
        written_at_kill.append(len(list(Path("there").glob("*.koh"))))

    with distributed.LocalCluster(
        host="127.0.0.1", dashboard_address=None, n_workers=2, threads_per_worker=1
    ) as cluster:
        killer = threading.Thread(target=kill_midway, args=[cluster.workers[0].pid])
        killer.start()
        address = f"--scheduler {cluster.scheduler_address}"
        result = run(f"compress data -o there --max-error 1 {address}", status=1)
        killer.join()
        assert 5 <= written_at_kill[0] < 200
        assert len(result.errors) == 1
        assert tree("there") == tree("here")
        run(f"decompress there/cats -o back {address}")
    run("decompress here/cats -o back_here")
    assert tree("back") == tree("back_here")
