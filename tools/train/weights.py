"""Writes weights as safetensors, in half precision, for internal/dsp/nn."""

import json
import struct
from pathlib import Path

from torch import Tensor

# The version of the tensors' names and shapes.
_VERSION = "1"


def save(path: Path, layers: dict[str, tuple[Tensor, Tensor]]) -> None:
    """Write each layer's weight and bias."""
    header: dict[str, object] = {"__metadata__": {"version": _VERSION}}
    data = b""
    for layer, tensors in layers.items():
        for name, tensor in zip(("weight", "bias"), tensors, strict=True):
            values = tensor.detach().numpy().astype("<f2").tobytes()
            offsets = [len(data), len(data) + len(values)]
            header[f"{layer}.{name}"] = {"dtype": "F16", "shape": list(tensor.shape), "data_offsets": offsets}
            data += values
    text = json.dumps(header).encode()
    path.write_bytes(struct.pack("<Q", len(text)) + text + data)
