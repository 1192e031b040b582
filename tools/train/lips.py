"""Train the mouth reader of internal/vision/lips on the faces that tools/sketches draws."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from .planes import Conv, fit_to_sketches

_EXAMPLE = np.dtype([("patch", "i1", (24, 32, 4)), ("truth", "<f4", 3)])
_FACES, _STEPS = 80_000, 10_000
_BATCH = 128
_STEPS_A_UNIT = 24


class Reader(nn.Module):
    """A small network that says whether a mouth moves as in speech, how far it opens, and how open it is."""

    def __init__(self) -> None:
        super().__init__()
        self.half1 = Conv(4, 16, 4, 2)
        self.quarter1, self.quarter2 = Conv(16, 24, 3, 2), Conv(24, 24)
        self.eighth1 = Conv(24, 32, 3, 2)
        self.whole, self.out = nn.Linear(3 * 4 * 32, 32), nn.Linear(32, 3)

    def forward(self, x: Tensor) -> Tensor:
        """Return the three outputs of each patch."""
        x = self.eighth1(self.quarter2(self.quarter1(self.half1(x).relu()).relu()).relu()).relu()
        return self.out.forward(self.whole(x.permute(0, 2, 3, 1).flatten(1)).relu())


def _objective(network: Reader, path: Path) -> Callable[[float], Tensor]:
    examples, random = np.memmap(path, _EXAMPLE, "r"), np.random.default_rng(1)

    def loss(_: float) -> Tensor:
        batch = examples[random.integers(len(examples), size=_BATCH)]
        patches = torch.tensor(batch["patch"]).roll(tuple(random.integers(-1, 2, 2)), (1, 2))
        talking, before, after = torch.tensor(batch["truth"]).T
        if random.random() < 0.5:
            patches = patches.flip(2)
        gains = (0.25 * torch.randn(_BATCH, 1, 1, 3)).exp()[..., [0, 1, 2, 2]] / _STEPS_A_UNIT
        with torch.autocast("cpu"):
            out = network((patches * gains).permute(0, 3, 1, 2)).float()
        errors = (out[:, 1] - (after - before)) ** 2 + (out[:, 2] - (after + before) / 2) ** 2
        total: Tensor = functional.binary_cross_entropy_with_logits(out[:, 0], talking) + 6 * (talking * errors).mean()
        return total

    return loss


def train() -> dict[str, tuple[Tensor, Tensor]]:
    """Return the layers of a trained Reader."""
    return fit_to_sketches(Reader(), _objective, "faces", _FACES, _STEPS)
