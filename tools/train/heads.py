"""Train the head detector of internal/vision/head on the rooms that tools/sketches draws."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from .planes import Conv, fit_to_sketches

_EXAMPLE = np.dtype([("planes", "u1", (4, 90, 160)), ("heads", "<f4", (10, 5))])
_ROOMS, _STEPS = 14_000, 14_000
_BATCH = 24
_STRIDE = 4
_USUAL_SIZE = 10


class Detector(nn.Module):
    """A small U-Net that gives each cell a score, and the offset, size and posture of its head (Zhou et al. 2019)."""

    def __init__(self) -> None:
        super().__init__()
        self.half1 = Conv(4, 16, 4, 2)
        self.quarter1, self.quarter2 = Conv(16, 24, 3, 2), Conv(24, 24)
        self.eighth1, self.eighth2 = Conv(24, 32, 3, 2), Conv(32, 32)
        self.coarse1, self.coarse2, self.coarse3 = Conv(32, 48, 3, 2), Conv(48, 48), Conv(48, 32)
        self.eighth3, self.quarter3 = Conv(32, 24), Conv(24, 24)
        self.out = Conv(24, 5, 1)
        self.out.weight.data *= 0.05
        self.out.bias.data[0] = -4

    def forward(self, x: Tensor) -> Tensor:
        """Return the five outputs of each cell of four by four."""

        def join(fine: Tensor, coarse: Tensor) -> Tensor:
            return fine + functional.interpolate(coarse, scale_factor=2)[:, :, : fine.shape[2]]

        quarter = self.quarter2(self.quarter1(self.half1(x).relu()).relu()).relu()
        eighth = self.eighth2(self.eighth1(quarter).relu()).relu()
        coarse = self.coarse3(self.coarse2(self.coarse1(eighth).relu()).relu()).relu()
        return self.out.forward(self.quarter3(join(quarter, self.eighth3(join(eighth, coarse)).relu())).relu())


def _vary(planes: Tensor) -> Tensor:
    """Scale the planes as the detector does, through another exposure and white balance. Some lose their motion."""

    def normal(sigma: float, channels: int = 1) -> Tensor:
        return sigma * torch.randn(len(planes), channels, 1, 1)

    gain = torch.cat([normal(0.2).exp() / 64, normal(0.25).exp() * normal(0.1, 2).exp() / 16, (normal(1) > -1.2) / 128], 1)
    offset = torch.cat([normal(0.3), normal(0.25, 2), normal(0)], 1) - gain * torch.tensor([128, 128, 128, 0]).view(4, 1, 1)
    return torch.addcmul(offset, planes, gain).to(torch.bfloat16, memory_format=torch.channels_last)


def _loss(out: Tensor, heads: Tensor) -> Tensor:
    """Return the quality focal loss of the scores (Li et al. 2020), and the errors of the rest near each head."""
    x, y, size, standing, showing = heads[..., None, None].unbind(2)
    dx = x - _STRIDE * (torch.arange(out.shape[3]) + 0.5)
    dy = y - _STRIDE * (torch.arange(out.shape[2])[:, None] + 0.5)
    near = (-(dx**2 + dy**2) / (2 * (0.2 * size).clamp(min=2) ** 2)).clamp(min=-20).exp()
    near = near / near.amax((2, 3), keepdim=True).clamp(min=0.1) * (size > 0) * (2.5 * showing - 0.5).clamp(0, 1)
    target, owner = near.max(1)

    def owned(value: Tensor) -> Tensor:
        return value.expand_as(near).gather(1, owner[:, None])[:, 0]

    score, size = out[:, 0], owned(size).clamp(min=1)
    focal = functional.binary_cross_entropy_with_logits(score, target, reduction="none") * (score.sigmoid() - target) ** 2
    share = target**2 / owned((near**2).sum((2, 3), keepdim=True)).clamp(min=1)
    errors = (out[:, 1] - owned(dx) / size).abs() + (out[:, 2] - owned(dy) / size).abs() + (out[:, 3] - (size / _USUAL_SIZE).log()).abs()
    posture = functional.binary_cross_entropy_with_logits(out[:, 4], owned(standing), reduction="none")
    return (focal.sum() + (share * (errors + 0.6 * posture)).sum()) / share.sum()


def _objective(network: Detector, path: Path) -> Callable[[float], Tensor]:
    examples, random = np.memmap(path, _EXAMPLE, "r"), np.random.default_rng(1)

    def loss(_: float) -> Tensor:
        batch = examples[random.integers(len(examples), size=_BATCH)]
        planes, heads = torch.tensor(batch["planes"]), torch.tensor(batch["heads"])
        if random.random() < 0.5:
            planes, heads[..., 0] = planes.flip(3), planes.shape[3] - heads[..., 0]
        # A crop by a few cells moves each head against the network's strides.
        left, top = random.integers(17), random.integers(11)
        heads[..., :2] -= torch.tensor([left, top])
        with torch.autocast("cpu"):
            out = network(_vary(planes[:, :, top : top + 80, left : left + 144]))
        return _loss(out.float(), heads)

    return loss


def train() -> dict[str, tuple[Tensor, Tensor]]:
    """Return the layers of a trained Detector."""
    return fit_to_sketches(Detector(), _objective, "rooms", _ROOMS, _STEPS)
