"""The `.kohnet` file, from docs/format/network.md."""

import hashlib
import json
from types import SimpleNamespace

import numpy as np

from plain.notation import little, require

LAYER_SIZES = (32, 32, 32, 12, 4, 16, 12, 12, 12, 4)
FIRST_NEURONS = (1, 49, 81, 113, 125, 33, 129, 141, 153, 165)
TYPES = {"I8": "<i1", "U8": "<u1", "I16": "<i2", "U16": "<u2"}


def neuron_tensors(prefix, n, u, b):
    return {
        prefix + "predictor": ("I16", [n, b // 2, 2 * u]),
        prefix + "axes": ("I16", [n, u // 2, 2 * u]),
        prefix + "visual_scales": ("U8", [n, u]),
        prefix + "spread": ("U16", [n, 2, u]),
        prefix + "coupling": ("U8", [n, u, u]),
        prefix + "count_tables": ("U16", [n, 16, 16]),
    }


TENSORS = {
    **neuron_tensors("small.", 48, 16, 32),
    **neuron_tensors("large.", 120, 64, 48),
    "split_tables": ("U16", [10, 16, 9, 2]),
    "activity_logits": ("I16", [10, 16, 32]),
    "neighbour_logits": ("I16", [3, 5, 169, 32]),
    "multiple_tables": ("U16", [10, 44, 3, 32]),
    "filters": ("I8", [169, 25, 16]),
}


def hash_of(tensors):
    digest = hashlib.sha256()
    for name in sorted(TENSORS):
        tensor = tensors[name]
        digest.update(f"{name} {tensor.dtype.name} {'x'.join(map(str, tensor.shape))}\n".encode())
        digest.update(tensor.tobytes())
    return digest.digest()[:8].hex()


def unpaired(stored):
    i, j = np.indices((2 * stored.shape[0], stored.shape[1] // 2))
    return stored[i // 2, 2 * j + i % 2]


class Network:
    def __init__(self, file):
        end = 8 + little(file[:8])
        header, data = json.loads(file[8:end]), file[end:]
        stored = {}
        for name, (dtype, shape) in TENSORS.items():
            entry = header[name]
            require((entry["dtype"], entry["shape"]) == (dtype, shape), f"the form of {name}")
            values = np.frombuffer(data[slice(*entry["data_offsets"])], TYPES[dtype])
            stored[name] = values.reshape(shape)
        self.hash = hash_of(stored)
        require(self.hash == header["__metadata__"]["kohnet"], "the tensors match the hash")
        self.tensors = {name: tensor.astype(np.int64) for name, tensor in stored.items()}
        for name, ends in self.tensors.items():
            if name.endswith("_tables"):
                require((np.diff(ends, prepend=0) > 0).all(), f"the ends of {name} rise")
                require((ends[..., -1] == 32768).all(), f"the last ends of {name} are 32768")

    def __getitem__(self, name):
        return self.tensors[name]

    def neuron(self, number):
        prefix, place = ("small.", number - 1) if number <= 48 else ("large.", number - 49)
        names = (name.removeprefix(prefix) for name in TENSORS if name.startswith(prefix))
        neuron = SimpleNamespace(**{name: self[prefix + name][place] for name in names})
        neuron.predictor, neuron.axes = unpaired(neuron.predictor), unpaired(neuron.axes)
        return neuron
