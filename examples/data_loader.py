"""Feed a training loop with random crops of `.koh` pictures, decoded in worker processes.

    python examples/data_loader.py FOLDER

`RandomCrops` has the two methods that PyTorch asks of a data set, so `torch.utils.data.DataLoader`
can take the place of `batches`.
"""

import sys
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from pathlib import Path

import numpy as np

import kohodec


class RandomCrops:
    """A square from each picture of a folder. All must be at least that large."""

    def __init__(self, folder: Path, side: int = 128, seed: int = 0) -> None:
        self.paths = sorted(folder.rglob("*.koh"))
        self.side, self.seed = side, seed

    def __len__(self) -> int:
        return len(self.paths)

    def __getitem__(self, index: int) -> np.ndarray:
        path = self.paths[index]
        size = np.array(kohodec.info(path).shape[:2])
        top, left = np.random.default_rng([self.seed, index]).integers(size - self.side + 1)
        # Only the tiles under the region are read. One thread each: the workers fill the cores.
        return kohodec.decode(
            path, region=(left, top, left + self.side, top + self.side), threads=1
        )


_crops: RandomCrops


def _start_worker(crops: RandomCrops) -> None:
    global _crops
    _crops = crops


def _load(indices: np.ndarray) -> np.ndarray:
    return np.stack([_crops[index] for index in indices])


def batches(crops: RandomCrops, size: int = 32, workers: int = 2) -> Iterator[np.ndarray]:
    """One shuffled epoch. Only a few batches wait at a time, however slow the training is."""
    order = np.random.default_rng(crops.seed).permutation(len(crops))
    waiting: deque[Future[np.ndarray]] = deque()
    with ProcessPoolExecutor(workers, initializer=_start_worker, initargs=[crops]) as pool:
        for start in range(0, len(order), size):
            waiting.append(pool.submit(_load, order[start : start + size]))
            if len(waiting) > 2 * workers:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()


if __name__ == "__main__":
    for batch in batches(RandomCrops(Path(sys.argv[1]))):
        print(f"batch of shape {batch.shape}, mean {batch.mean():.2f}")
