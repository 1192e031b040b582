"""The speaker encoder of internal/speech/embedding, and its training."""

from collections import deque

import torch
from torch import Tensor, nn

from . import Random
from .corpora import Corpora
from .features import BANDS, history
from .fitting import fit
from .teachers import Resemblyzer
from .utterances import HOPS, TALKERS, Utterances

CHANNELS, POOLED = 192, 512
# The first VOICE_SIZE values of an embedding tell a voice in any room. The rest add what tells talkers apart within one.
SIZE, VOICE_SIZE = 144, 96
# The taps and dilation of each convolution.
FIRST_TAPS, TAPS, DILATIONS = 4, 3, (2, 3, 4)
_MEETINGS, _NEW_MEETINGS, _KEPT_MEETINGS = 4, 2, 1500
_MARGIN, _SCALE = 0.2, 30.0
_ROOM_SCALE, _ROOM_WEIGHT, _TEACHER_WEIGHT = 15.0, 2.0, 15.0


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
    """Train on meetings. The latest are kept, and each is used a few times with another equalisation."""
    model, pupil = Encoder(), nn.Linear(SIZE, Resemblyzer.SIZE)
    centres = nn.Parameter(0.1 * torch.randn(utterances.classes, VOICE_SIZE))
    thresholds = nn.Parameter(torch.tensor([0.3, 0.2]))
    meetings = deque((utterances.meeting() for _ in range(10 * _MEETINGS)), _KEPT_MEETINGS)
    count = 2 * TALKERS * _MEETINGS

    def loss(progress: float) -> Tensor:
        meetings.extend(utterances.meeting() for _ in range(_NEW_MEETINGS))
        chosen = [meetings[int(i)] for i in torch.randint(len(meetings), (_MEETINGS,))]
        bands, classes, taught = (torch.cat(part) for part in zip(*chosen, strict=True))
        features, weights = model(bands + _equaliser(_MEETINGS, 0.6, count) + _equaliser(count // 2, 0.2, count) + _equaliser(count, 0.15, count))
        # Each utterance is judged whole, and by a part as short as a live decision has.
        length = torch.randint(HOPS // 4, HOPS // 2, (count, 1))
        offset = torch.arange(HOPS) - (torch.rand(count, 1) * (HOPS - length)).long()
        spans = torch.stack([weights, weights * ((offset >= 0) & (offset < length))], 1)
        pooled = (spans / spans.sum(-1, keepdim=True)).to(features.dtype) @ features
        whole, part = model.embed(pooled.float().transpose(0, 1).flatten(0, 1)).chunk(2)
        margin = _MARGIN * min(3 * progress, 1)
        return (
            _margin_loss(whole[:, :VOICE_SIZE], centres, classes, margin)
            + 0.3 * _margin_loss(part[:, :VOICE_SIZE], centres, classes, 0)
            + _ROOM_WEIGHT * (_room_loss(whole, whole, thresholds[0]) + _room_loss(part, whole, thresholds[1]) / 2)
            + _TEACHER_WEIGHT * (1 - torch.cosine_similarity(pupil(whole), taught).mean())
        )

    hidden = [p for p in model.parameters() if p.ndim == 2 and min(p.shape) > 1]
    rest = [p for p in model.parameters() if all(p is not h for h in hidden)]
    fit(hidden, [*rest, centres, thresholds, *pupil.parameters()], loss, steps)
    return model.eval()


def _equaliser(curves: int, nepers: float, count: int) -> Tensor:
    """Return count smooth changes to the bands, in runs that share each of some curves."""
    smooth = nn.functional.interpolate(nepers * torch.randn(curves, 1, 6), BANDS, mode="linear", align_corners=True)
    return smooth.repeat_interleave(count // curves, 0)


def _margin_loss(embeddings: Tensor, centres: Tensor, classes: Tensor, margin: float) -> Tensor:
    """Return the additive-margin softmax loss (Wang et al. 2018) of telling each voice from all others, in any room."""
    cosines = nn.functional.normalize(embeddings) @ nn.functional.normalize(centres).T
    return nn.functional.cross_entropy(_SCALE * (cosines - margin * nn.functional.one_hot(classes, len(centres))), classes)


def _room_loss(first: Tensor, second: Tensor, threshold: Tensor) -> Tensor:
    """Return the loss of pairing the utterances of each meeting, by the best match and by one threshold for all rooms."""
    ones, others = (nn.functional.normalize(x).view(_MEETINGS, 2 * TALKERS, -1) for x in (first, second))
    odds = _ROOM_SCALE * (ones @ others.mT - threshold)
    index = torch.arange(2 * TALKERS)
    same, different = odds[:, index, index ^ 1], odds[:, index[:, None] // 2 != index // 2].view(_MEETINGS, 2 * TALKERS, -1)
    softplus = nn.functional.softplus
    return softplus(different.logsumexp(-1) - same).mean() + softplus(-same).mean() + softplus(different).mean()
