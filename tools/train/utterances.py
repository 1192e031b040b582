"""Short utterances for the speaker encoder: each voice at several speeds, in any mood and room."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from . import HOP, WINDOW, Random, Samples
from .acoustics import Acoustics, excerpt, gain, loudness
from .corpora import Corpora, Voice
from .features import log_mel
from .teachers import Resemblyzer

HOPS, TALKERS = 100, 12
LENGTH = HOPS * HOP
# So many hops of a voice, played in HOPS, make another voice; each has a weight.
_SPEEDS = {81: 0.6, 90: 1.0, 100: 1.5, 112: 1.0, 125: 0.4}
_CORPUS_WEIGHTS = {"librispeech": 1.8, "acted": 10.0, "asterisk": 3.0, "hedgewars": 1.5, "synthetic": 0.4}
# The voices of a meeting are drawn towards one another by this factor on the teacher's cosine.
_LIKENESS = 2.5
# So many utterances are from a new seat, and so many at another pitch.
_MOVING_SHARE, _INTONED_SHARE = 0.4, 0.6
_PITCH_SPREAD = 0.1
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
    """Draws meetings. A class is one voice at one speed."""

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
        self._centres = torch.nn.functional.normalize(torch.stack([c.taught.mean(0) for c in self._classes])).numpy()
        cosines = torch.cos(2 * torch.pi * torch.arange(_HARMONIC_BINS)[:, None] * torch.arange(0, _ENVELOPE, 2) / WINDOW)
        self._smooth = torch.linalg.qr(cosines).Q

    def meeting(self) -> tuple[Tensor, Tensor, Tensor]:
        """Return two utterances of each of TALKERS like voices in one room: their bands, classes and teacher's embeddings."""
        rng, acoustics = self._rng, self._acoustics
        anchor = self._centres[rng.choice(self.classes, p=self._weights)]
        weights = self._weights * np.exp(_LIKENESS * (self._centres @ anchor))
        weights *= np.arange(self.classes) % len(_SPEEDS) == rng.integers(len(_SPEEDS), size=self.classes // len(_SPEEDS)).repeat(len(_SPEEDS))
        chosen = rng.choice(self.classes, TALKERS, replace=False, p=weights / weights.sum())
        microphones, room, colour = acoustics.microphones(), acoustics.room(), acoustics.colour()
        noise, noise_db = acoustics.noise(microphones), rng.uniform(-45, -10)
        bands, taught = [], []
        for c in (self._classes[index] for index in chosen):
            length, seat, level = c.hops * HOP, acoustics.paths(room, microphones), rng.uniform(-4, 4)
            first = rng.random()
            for where in (first, (first + rng.uniform(0.3, 0.7)) % 1):
                start = int(where * (len(c.speech) - length))
                if rng.random() < _MOVING_SHARE:
                    seat = acoustics.paths(room, microphones)
                voice = acoustics.spectrum(c.speech[start : start + length]) * seat * gain(level + rng.normal(0, 3))
                bands.append(self._hear(voice + acoustics.anew(noise) * gain(noise_db), colour))
                taught.append(c.taught[min(round(start / length), len(c.taught) - 1)])
        return torch.stack(bands).half(), torch.from_numpy(chosen).repeat_interleave(2), torch.stack(taught)

    def _hear(self, mix: Tensor, colour: Tensor) -> Tensor:
        rng, acoustics = self._rng, self._acoustics
        if rng.random() < 0.08:
            other = excerpt(rng, self._others[rng.integers(len(self._others))], LENGTH)
            mix += acoustics.spectrum(other) * (gain(rng.uniform(-25, -10)) / loudness(other))
        spectra = acoustics.heard(mix * colour)
        if rng.random() < _INTONED_SHARE:
            self._intone(spectra)
        return log_mel(spectra)

    def _intone(self, spectra: Tensor) -> None:
        """Move the pitch under the same formants. Readers keep to a narrower range of it than people in talk."""
        logarithm = (spectra[:, :_HARMONIC_BINS] + 1e-12).log()
        envelope = logarithm @ self._smooth @ self._smooth.T
        ends = self._rng.normal(0.02, _PITCH_SPREAD) + self._rng.normal(0, 0.06, 4)
        ratio = torch.tensor(np.exp(-np.interp(np.linspace(0, 3, HOPS), range(4), ends))).float()
        source = (ratio[:, None] * torch.arange(_HARMONIC_BINS)).round().clamp(max=_HARMONIC_BINS - 1).long()
        spectra[:, :_HARMONIC_BINS] = (envelope + (logarithm - envelope).gather(1, source)).exp()
