import os
import signal
import threading
import time
from pathlib import Path

import distributed
import pytest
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


@pytest.mark.parametrize("moment", ["before", "after"])
def test_a_result_lost_as_it_is_fetched_is_written_once(run, data, tree, monkeypatch, moment):
    run("compress data -o here --lossless")
    gather, lost = distributed.Client.gather, []

    def lose_and_await_the_rerun(client, futures):
        (holder,) = client.who_has(futures[:1])[futures[0].key]
        (worker,) = (one for one in cluster.workers.values() if one.worker_address == holder)
        lost.append(holder)
        os.kill(worker.pid, signal.SIGKILL)
        deadline = time.monotonic() + 120
        while set(client.who_has(futures[:1])[futures[0].key]) <= {holder}:
            assert time.monotonic() < deadline
            time.sleep(0.01)

    def gather_and_lose(client, futures, **options):
        if moment == "before" and not lost:
            lose_and_await_the_rerun(client, futures)
        results = gather(client, futures, **options)
        if not lost:
            draft = results[0].draft.path
            written = draft.stat().st_ctime_ns
            lose_and_await_the_rerun(client, futures)
            assert draft.stat().st_ctime_ns == written, "the draft was written again"
        return results

    monkeypatch.setattr(distributed.Client, "gather", gather_and_lose)
    with distributed.LocalCluster(
        host="127.0.0.1", dashboard_address=None, n_workers=2, threads_per_worker=1
    ) as cluster:
        run(f"compress data -o there --lossless --scheduler {cluster.scheduler_address}")
    assert lost
    assert tree("there") == tree("here")
