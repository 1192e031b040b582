"""Short utterances for the speaker encoder: each voice at several speeds, in any mood and room."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from . import HOP, WINDOW, Random, Samples
from .acoustics import Acoustics, excerpt, gain, loudness
from .corpora import Corpora, Voice
from .features import BINS, log_mel
from .teachers import Resemblyzer

HOPS = 100
LENGTH = HOPS * HOP
# So many hops of a voice, played in HOPS, make another voice; each has a weight.
_SPEEDS = {81: 0.6, 90: 1.0, 100: 1.5, 112: 1.0, 125: 0.4}
_CORPUS_WEIGHTS = {"librispeech": 1.8, "acted": 10.0, "asterisk": 3.0, "hedgewars": 1.5, "synthetic": 0.4}
# The spectral envelope is the cepstrum up to this many samples, which is under any pitch's period.
_ENVELOPE = 30
_HARMONIC_BINS = 256


def held_out(voice: Voice) -> bool:
    """Say whether a voice is kept from the encoder's training, so that its scores can be calibrated."""
    if voice.corpus == "acted":
        return voice.name.startswith("nl")
    every = {"librispeech": 9, "speechocean": 20, "hedgewars": 4}.get(voice.corpus)
    return every is not None and sum(voice.name.encode()) % every == 0


@dataclass
class _Class:
    speech: Samples
    hops: int
    # taught is the teacher's embedding of each successive stretch of the speech.
    taught: Tensor


class Utterances:
    """Draws utterances with their class and the teacher's embedding."""

    def __init__(self, corpora: Corpora, rng: Random) -> None:
        self._rng, self._acoustics, self._others = rng, Acoustics(rng, LENGTH), corpora.music + corpora.sounds
        teacher, weights = Resemblyzer(), []
        self._classes: list[_Class] = []
        for voice in corpora.voices:
            if held_out(voice):
                continue
            speech = voice.speech()
            for hops, weight in _SPEEDS.items():
                stretches = torch.from_numpy(speech[: len(speech) // (hops * HOP) * hops * HOP]).view(-1, hops * HOP)
                played = torch.fft.irfft(torch.fft.rfft(stretches), LENGTH)[:, : Resemblyzer.SAMPLES]
                self._classes.append(_Class(speech, hops, teacher(played)))
                weights.append(weight * _CORPUS_WEIGHTS.get(voice.corpus, 1.0))
        self.classes, self._weights = len(weights), np.array(weights) / np.sum(weights)
        centre = torch.stack([c.taught.mean(0) for c in self._classes]).mean(0)
        for c in self._classes:
            c.taught = (c.taught + c.taught.mean(0)) / 2 - centre  # one stretch alone is a noisy target
        cosines = torch.cos(2 * torch.pi * torch.arange(_HARMONIC_BINS)[:, None] * torch.arange(0, _ENVELOPE, 2) / WINDOW)
        self._smooth = torch.linalg.qr(cosines).Q

    def batch(self, count: int) -> tuple[Tensor, Tensor, Tensor]:
        """Return [count, HOPS, BANDS] log mel bands, their classes, and the teacher's embeddings."""
        rng = self._rng
        chosen = rng.choice(self.classes, count, p=self._weights)
        bands, taught = [], []
        for index in chosen:
            c = self._classes[index]
            length = c.hops * HOP
            start = int(rng.integers(len(c.speech) - length))
            bands.append(self._hear(c.speech[start : start + length]))
            taught.append(c.taught[min(round(start / length), len(c.taught) - 1)])
        return torch.stack(bands), torch.from_numpy(chosen), torch.stack(taught)

    def _hear(self, samples: Samples) -> Tensor:
        rng, acoustics = self._rng, self._acoustics
        microphones, room = acoustics.microphones(), acoustics.room()
        mix = acoustics.spectrum(samples) * acoustics.paths(room, microphones)
        mix += acoustics.noise(microphones) * gain(rng.uniform(-42, -6))
        if rng.random() < 0.15:
            source = self._others[rng.integers(len(self._others))]
            if rng.random() < 0.4:
                source = self._classes[rng.integers(self.classes)].speech
            other = excerpt(rng, source, LENGTH)
            mix += acoustics.spectrum(other) * (gain(rng.uniform(-25, -9)) / loudness(other))
        spectra = acoustics.heard(mix * acoustics.colour(), clipping=rng.random() < 0.05)
        if rng.random() < 0.6:
            self._intone(spectra)
        bands = log_mel(spectra)
        if rng.random() < 0.3:
            first, width = rng.integers(bands.shape[1]), rng.integers(2, 8)
            bands[:, first : first + width] = bands[:, first : first + width].mean()
        return bands

    def _intone(self, spectra: Tensor) -> None:
        """Move the pitch under the same formants. Readers keep to a narrower range of it than people in talk."""
        logarithm = (spectra[:, :_HARMONIC_BINS] + 1e-12).log()
        envelope = logarithm @ self._smooth @ self._smooth.T
        ends = self._rng.normal(0.02, 0.1) + self._rng.normal(0, 0.06, 4)
        ratio = torch.tensor(np.exp(-np.interp(np.linspace(0, 3, HOPS), range(4), ends))).float()
        source = (ratio[:, None] * torch.arange(_HARMONIC_BINS)).round().clamp(max=min(_HARMONIC_BINS, BINS) - 1).long()
        spectra[:, :_HARMONIC_BINS] = (envelope + (logarithm - envelope).gather(1, source)).exp()
