"""The voice activity detector of internal/speech/vad.go, and its training."""

import torch
from torch import Tensor, nn

from . import HOPS_PER_BLOCK, Random
from .corpora import Corpora
from .features import BANDS, history
from .fitting import fit
from .scenes import HOPS, Scenes

TAPS, HOP_SIZE, STATE_SIZE = 3, 80, 128
# Each band's baseline moves this share of the way to it in a block, and no rise counts for more than MOST_RISE nepers.
BASELINE_RATE, MOST_RISE = 0.1, 8.0
_BATCH = 48
_SPOKEN_SHARE = 0.6


class Detector(nn.Module):
    """A causal convolution over hops, and a GRU over blocks. No input depends on the gain."""

    def __init__(self) -> None:
        super().__init__()
        self.hop = nn.Linear(TAPS * 2 * BANDS, HOP_SIZE)
        self.block = nn.Linear(HOPS_PER_BLOCK * HOP_SIZE, STATE_SIZE)
        self.gru = nn.GRU(STATE_SIZE, STATE_SIZE, batch_first=True)
        self.out = nn.Linear(2 * STATE_SIZE, HOPS_PER_BLOCK)

    def forward(self, bands: Tensor) -> Tensor:
        """Return the log odds of speech in each hop of [batch, hops, BANDS]."""
        blocks = bands.reshape(len(bands), -1, HOPS_PER_BLOCK, BANDS)
        index = torch.arange(blocks.shape[1])
        decay = (BASELINE_RATE * (1 - BASELINE_RATE) ** (index[:, None] - index).clamp(0)).tril()
        decay[:, 0] /= BASELINE_RATE  # the baseline starts at the first block
        rise = (blocks - (decay @ blocks.mean(2))[:, :, None]).flatten(1, 2).clamp(-MOST_RISE, MOST_RISE)
        inputs = torch.cat([bands - bands.mean(-1, keepdim=True), rise], -1)
        with torch.autocast("cpu", enabled=self.training):
            hops = self.hop(history(inputs.to(torch.bfloat16 if self.training else torch.float32), TAPS)).relu()
            local = self.block(hops.reshape(len(bands), -1, HOPS_PER_BLOCK * HOP_SIZE)).relu().float()
        state, _ = self.gru(local)
        odds: Tensor = self.out(torch.cat([local, state], -1))
        return odds.flatten(1)

    def layers(self) -> dict[str, tuple[Tensor, Tensor]]:
        """Return each layer's weight and bias."""
        gru = self.gru.state_dict()
        layers: dict[str, tuple[Tensor, Tensor]] = {name: (m.weight, m.bias) for name, m in self.named_children() if isinstance(m, nn.Linear)}
        return layers | {f"gru.{side}": (gru[f"weight_{side}_l0"], gru[f"bias_{side}_l0"]) for side in ("ih", "hh")}


def draw(corpora: Corpora, rng: Random, count: int) -> tuple[Tensor, Tensor]:
    """Return the bands and labels of count scenes. Those with speech come first."""
    scenes = Scenes(corpora, rng)
    bands, labels = torch.empty(count, HOPS, BANDS, dtype=torch.half), torch.empty(count, HOPS, dtype=torch.bool)
    for i in range(count):
        bands[i], labels[i] = scenes.draw(spoken=i < _SPOKEN_SHARE * count)
    return bands, labels


def train(bands: Tensor, labels: Tensor, steps: int) -> Detector:
    """Train on scenes from draw, each varied anew whenever it is used."""
    model, first_wordless = Detector(), int(_SPOKEN_SHARE * len(bands)) + 1
    model.hop.weight.data *= 0.5

    def loss(_: float) -> Tensor:
        chosen = torch.randint(len(bands), (_BATCH,))
        under = bands[torch.randint(first_wordless, len(bands), (_BATCH // 3,))].float()
        odds = model(_vary(bands[chosen].float(), under))
        target = labels[chosen].float()
        # The ends of a word are uncertain, and the hangover bridges them. An error far from any speech is the dearest.
        nearby = nn.functional.max_pool1d(target, 31, 1, 15)
        weight = torch.where(nearby > target, 0.4, torch.where(nearby > 0, 1.0, 2.0))
        return nn.functional.binary_cross_entropy_with_logits(odds, target, weight)

    hidden = [p for name, p in model.named_parameters() if p.ndim == 2 and not name.startswith("out")]
    fit(hidden, [p for p in model.parameters() if all(p is not h for h in hidden)], loss, steps)
    return model.eval()


def _vary(bands: Tensor, under: Tensor) -> Tensor:
    """Put wordless scenes under the first few, then shift the frequencies, equalise, and move the gain."""
    batch, hops, _ = bands.shape

    def level(x: Tensor) -> Tensor:
        return x[:, ::8].logsumexp((1, 2), keepdim=True)

    def smooth(knots: int, length: int) -> Tensor:
        return nn.functional.interpolate(torch.randn(batch, 1, knots), length, mode="linear", align_corners=True)

    top = bands[: len(under)]
    top.copy_(torch.logaddexp(top, under + level(top) - level(under) - 3.5 - 4 * torch.rand(len(under), 1, 1)))
    index = torch.arange(BANDS)
    source = (index + 0.8 * torch.randn(batch, 1, 1)).clamp(0, BANDS - 1)
    bands = bands @ (1 - (source - index[:, None]).abs()).clamp(0)
    stepped = (torch.arange(hops) > torch.randint(6 * hops, (batch, 1))) * (20 * torch.rand(batch, 1) - 10)
    return bands + 0.6 * smooth(8, BANDS) + 0.3 * smooth(10, hops).mT + stepped[:, :, None]
