"""The speaker encoder of internal/speech/embedding, and its training."""

import numpy as np
import torch
from torch import Tensor, nn

from . import Random
from .corpora import Corpora
from .features import BANDS, history
from .fitting import fit
from .teachers import Resemblyzer
from .utterances import HOPS, Utterances

CHANNELS, POOLED, SIZE = 192, 512, 128
# The taps and dilation of each convolution.
FIRST_TAPS, TAPS, DILATIONS = 4, 3, (2, 3)
_BATCH = 96
_MARGIN, _SCALE = 0.2, 30.0
_TEACHER_WEIGHT = 6.0


class _Layer(nn.Module):
    """A causal convolution, batch normalisation and ReLU."""

    def __init__(self, inputs: int, outputs: int, taps: int = 1, dilation: int = 1) -> None:
        super().__init__()
        self.taps, self.dilation = taps, dilation
        self.linear, self.norm = nn.Linear(taps * inputs, outputs, bias=False), nn.BatchNorm1d(outputs)

    def forward(self, x: Tensor) -> Tensor:
        y: Tensor = self.linear(history(x, self.taps, self.dilation) if self.taps > 1 else x)
        return torch.relu(self.norm(y.flatten(0, 1))).view(y.shape)


def _folded(linear: nn.Linear, norm: nn.BatchNorm1d) -> tuple[Tensor, Tensor]:
    """Return the weight and bias of a linear layer with the normalisation after it."""
    assert norm.running_mean is not None and norm.running_var is not None
    scale = norm.weight / (norm.running_var + norm.eps).sqrt()
    return linear.weight * scale[:, None], norm.bias - scale * norm.running_mean


class Encoder(nn.Module):
    """A time-delay network whose pooling is a weighted mean, so that the embeddings of stretches of speech add up."""

    def __init__(self) -> None:
        super().__init__()
        self.first = _Layer(BANDS, CHANNELS, FIRST_TAPS)
        self.residual = nn.ModuleList([_Layer(CHANNELS, CHANNELS, TAPS, dilation) for dilation in DILATIONS])
        self.wide = _Layer(CHANNELS, POOLED)
        self.attention = nn.Linear(CHANNELS, 1)
        self.project, self.norm = nn.Linear(POOLED, SIZE, bias=False), nn.BatchNorm1d(SIZE)

    def forward(self, bands: Tensor) -> tuple[Tensor, Tensor]:
        """Return the features and the weight of each hop of [batch, hops, BANDS]."""
        with torch.autocast("cpu", enabled=self.training):
            x = self.first(bands - bands.mean(-1, keepdim=True))
            for layer in self.residual:
                x = x + layer(x)
            return self.wide(x), self.attention(x)[..., 0].float().sigmoid()

    def embed(self, pooled: Tensor) -> Tensor:
        """Return the embeddings of [count, POOLED] weighted means of features."""
        embeddings: Tensor = self.norm(self.project(pooled))
        return embeddings

    def layers(self) -> dict[str, tuple[Tensor, Tensor]]:
        """Return each layer's weight and bias, as inference needs them."""
        layers = {name: _folded(m.linear, m.norm) for name, m in self.named_modules() if isinstance(m, _Layer)}
        return layers | {"attention": (self.attention.weight, self.attention.bias), "project": _folded(self.project, self.norm)}


def train(corpora: Corpora, rng: Random, steps: int) -> Encoder:
    """Train to tell the voices apart, and to give the teacher's embedding of the clean speech, from any room."""
    return train_on(Utterances(corpora, rng), steps)


def train_on(utterances: Utterances, steps: int) -> Encoder:
    """Train on utterances."""
    model, pupil = Encoder(), nn.Linear(SIZE, Resemblyzer.SIZE)
    centres = nn.Parameter(0.1 * torch.randn(utterances.classes, SIZE))

    def loss(progress: float) -> Tensor:
        bands, classes, taught = utterances.batch(_BATCH)
        features, weights = model(bands)
        # Each utterance is judged whole, and by a part as short as a live decision has.
        length = torch.randint(HOPS // 5, HOPS // 2, (_BATCH, 1))
        offset = torch.arange(HOPS) - (torch.rand(_BATCH, 1) * (HOPS - length)).long()
        spans = torch.stack([weights, weights * ((offset >= 0) & (offset < length))], 1)
        pooled = (spans / spans.sum(-1, keepdim=True)).to(features.dtype) @ features
        embeddings = model.embed(pooled.float().transpose(0, 1).flatten(0, 1))
        cosines = nn.functional.normalize(embeddings) @ nn.functional.normalize(centres).T
        margins = _MARGIN * min(3 * progress, 1) * torch.tensor([1, 0.3]).repeat_interleave(_BATCH)
        both = classes.repeat(2)
        errors = nn.functional.cross_entropy(_SCALE * cosines.scatter_add(1, both[:, None], -margins[:, None]), both, reduction="none")
        distance = 1 - torch.cosine_similarity(pupil(embeddings[:_BATCH]), taught).mean()
        return errors[:_BATCH].mean() + 0.5 * errors[_BATCH:].mean() + _TEACHER_WEIGHT * distance

    hidden = [p for p in model.parameters() if p.ndim == 2 and np.min(p.shape) > 1]
    rest = [p for p in model.parameters() if all(p is not h for h in hidden)]
    fit(hidden, [*rest, centres, *pupil.parameters()], loss, steps)
    return model.eval()
