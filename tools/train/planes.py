"""What the camera's two networks share: a 2-D convolution, and the command that trains one."""

import argparse
import logging
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import torch
from torch import Tensor, nn
from torch.nn import functional

from . import fitting, weights

Network = TypeVar("Network", bound=nn.Module)


class Conv(nn.Linear):
    """A convolution whose weights are laid out as internal/vision/convnet reads them: by row, column and channel."""

    def __init__(self, inputs: int, outputs: int, side: int = 3, stride: int = 1) -> None:
        super().__init__(side * side * inputs, outputs)
        self.side, self.stride = side, stride
        nn.init.kaiming_normal_(self.weight)

    def forward(self, x: Tensor) -> Tensor:
        """Return the convolution of a batch, before any ReLU."""
        kernel = self.weight.view(self.out_features, self.side, self.side, -1).permute(0, 3, 1, 2)
        return functional.conv2d(x, kernel, self.bias, self.stride, (self.side - 1) // 2)


def train(build: Callable[[], Network], objective: Callable[[Network, Path], Callable[[float], Tensor]], steps: int) -> None:
    """Train a network on the examples that the command line names. Its layers are its children, the output last."""
    parser = argparse.ArgumentParser(description=build.__doc__)
    parser.add_argument("examples", type=Path, help="a file that tools/sketches drew")
    parser.add_argument("out", type=Path, help="the weights to write")
    parser.add_argument("--steps", type=int, default=steps)
    args = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    torch.manual_seed(1)
    network = build()
    layers = {name: (layer.weight, layer.bias) for name, layer in network.named_children() if isinstance(layer, nn.Linear)}
    *hidden, last = (weight for weight, _ in layers.values())
    fitting.fit(hidden, [last, *(bias for _, bias in layers.values())], objective(network, args.examples), args.steps)
    weights.save(args.out, layers)
