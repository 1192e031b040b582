"""What the camera's two networks share: a 2-D convolution, and their training on drawn examples."""

import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar, cast

from torch import Tensor, nn
from torch.nn import functional

from . import fitting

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


def fit_to_sketches(
    network: Network, objective: Callable[[Network, Path], Callable[[float], Tensor]], kind: str, count: int, steps: int
) -> dict[str, tuple[Tensor, Tensor]]:
    """Train a network on examples that tools/sketches draws. Return its layers, which are its children with the output last."""
    layers: dict[str, tuple[Tensor, Tensor]] = {}
    matrices, biases = [], []
    for name, layer in network.named_children():
        if isinstance(layer, nn.Linear):
            layers[name] = layer.weight, layer.bias
            matrices.append(cast("nn.Parameter", layer.weight))
            biases.append(layer.bias)
    with tempfile.TemporaryDirectory() as folder:
        examples = Path(folder) / kind
        subprocess.run(["go", "run", "./sketches", kind, str(count), examples], cwd=Path(__file__).parents[1], check=True)
        fitting.fit(matrices[:-1], [matrices[-1], *biases], objective(network, examples), steps)
    return layers
