"""Labelled scenes for the voice activity detector: talk, or none, among music and noise in a room."""

import numpy as np
import torch
from scipy import ndimage
from torch import Tensor

from . import HOP, Mask, Random, Samples
from .acoustics import Acoustics, excerpt, gain, log_uniform, loudness, rumble, rustle, strokes, tones
from .corpora import Corpora
from .features import log_mel

HOPS = 640
LENGTH = HOPS * HOP
# Sources are drawn for these many hops and played in HOPS. Each makes a quick FFT.
_VOICE_HOPS = [540, 576, 600, 640, 640, 640, 672, 720, 768]
_SOUND_HOPS = [400, 480, 540, 640, 640, 720, 800, 960]
_CORPUS_WEIGHTS = {"librispeech": 3.0, "acted": 25.0, "asterisk": 4.0, "hedgewars": 2.0, "synthetic": 1.5}
# internal/speech allows the echo to be this many times its prediction.
_ECHO_MARGIN = (2.0, 6.0)


class Scenes:
    """Draws scenes from the corpora."""

    def __init__(self, corpora: Corpora, rng: Random) -> None:
        self._corpora, self._rng, self._acoustics = corpora, rng, Acoustics(rng, LENGTH)
        weights = np.array([_CORPUS_WEIGHTS.get(voice.corpus, 1.0) for voice in corpora.voices])
        self._weights = weights / weights.sum()

    def draw(self, spoken: bool) -> tuple[Tensor, Tensor]:
        """Return [HOPS, BANDS] log mel bands, and whether someone in the room speaks in each hop."""
        rng, acoustics = self._rng, self._acoustics
        microphones, room = acoustics.microphones(), acoustics.room()

        def placed(samples: Samples) -> Tensor:
            return acoustics.spectrum(samples) * acoustics.paths(room, microphones)

        noise_db = rng.uniform(-48, -8) if rng.random() < 0.7 else rng.uniform(-15, 2)
        noise = acoustics.noise(microphones) * gain(noise_db)
        mix, labels = noise.clone(), np.zeros(HOPS, bool)
        if spoken:
            samples, labels = self._talk(noise_db)
            mix += placed(samples)
        for _ in range(rng.choice([0, 0, 1, 1, 2] if spoken else [0, 1, 1, 1, 1, 1, 1, 1, 2, 2])):
            mix += placed(self._other(alone=not spoken))
        colour = acoustics.colour()
        if rng.random() < 0.14:
            spectra = self._over_far_end(mix * colour, noise * colour, acoustics.paths(room, microphones) * colour)
        else:
            spectra = acoustics.heard(mix * colour, clipping=rng.random() < 0.08)
        if rng.random() < 0.12:  # a conferencing device's noise suppressor, or a codec's holes
            floor = spectra[:: HOPS // 32].kthvalue(6, 0).values * log_uniform(rng, 1, 10)
            spectra = spectra * (1 - floor / (spectra + 1e-20)).clamp(log_uniform(rng, 1e-3, 0.1))
        if rng.random() < 0.04:  # a noise gate, or a mute button
            spectra[torch.from_numpy(~ndimage.binary_dilation(labels | (rng.random(HOPS) < 0.03), iterations=8))] = 0
        return log_mel(spectra * 1e-3), torch.from_numpy(labels)

    def _talk(self, noise_db: float) -> tuple[Samples, Mask]:
        """Return turns of any length and level, from a word up, and their labels."""
        rng = self._rng
        hops = int(rng.choice(_VOICE_HOPS))
        samples, active = np.zeros(hops * HOP, np.float32), np.zeros(hops, bool)
        at = 0 if rng.random() < 0.25 else int(rng.integers(hops * 3 // 4))
        while at < hops - 25:
            voice = self._corpora.voices[rng.choice(len(self._weights), p=self._weights)]
            length = min(int(log_uniform(rng, 15, 500)), hops - at - 10, len(voice.active))
            starts = np.flatnonzero(np.diff(voice.active[: len(voice.active) - length].astype(int)) > 0)
            start = max(int(rng.choice(starts)) - 2, 0) if len(starts) else 0
            mask = voice.active[start : start + length]
            gate = ndimage.uniform_filter1d(ndimage.binary_dilation(mask, iterations=4).astype(np.float32), 3)
            gate[[0, -1]] = 0
            level = gain(max(rng.uniform(-14, 6), noise_db + rng.uniform(-2, 4)))
            envelope = np.interp(np.arange(length * HOP) / HOP - 0.5, np.arange(length), gate * level)
            samples[at * HOP : (at + length) * HOP] += voice.samples[start * HOP : (start + length) * HOP] * envelope
            active[at + 1 : at + 1 + length] |= mask  # the window's middle is a hop behind its end
            at += length + int(rng.integers(-length // 2, 0) if rng.random() < 0.15 else log_uniform(rng, 5, 250))
        return samples, active[np.arange(HOPS) * hops // HOPS]

    def _other(self, alone: bool) -> Samples:
        """Return music or a noise. Beside talk it is mostly the quieter."""
        rng = self._rng
        length, kind = int(rng.choice(_SOUND_HOPS)) * HOP, rng.random()
        if kind < 0.42:
            samples = excerpt(rng, self._corpora.music[rng.integers(len(self._corpora.music))], length)
            if rng.random() < 0.3:
                samples[: rng.integers(length // 2)] = 0
        elif kind < 0.75:
            samples = self._events(length)
        else:
            samples = (strokes, rustle, rumble, tones)[rng.integers(4)](rng, length)
        level = gain(rng.uniform(-25, 10) if alone else rng.uniform(-28, -2 if kind < 0.42 else 2))
        return samples * np.float32(level / loudness(samples))

    def _events(self, length: int) -> Samples:
        rng, sounds = self._rng, self._corpora.sounds
        samples, at = np.zeros(length, np.float32), int(rng.integers(length // 3)) if rng.random() < 0.6 else 0
        while at < length - 1600:
            clip = max((sounds[i] for i in rng.integers(len(sounds), size=rng.integers(1, 3))), key=len)[: length - at]
            for _ in range(rng.choice([1, 1, 2, 4])):
                part = clip[: max(length - at, 0)]
                samples[at : at + len(part)] += part * np.float32(gain(rng.uniform(-8, 0)) / (clip.std() + 1e-6))
                at += len(part) + int(log_uniform(rng, 100, 20000))
        return samples

    def _over_far_end(self, mix: Tensor, noise: Tensor, paths: Tensor) -> Tensor:
        """Return the power of a scene with a call's far end in it, less what an echo model would predict."""
        rng, acoustics = self._rng, self._acoustics
        reference = acoustics.spectrum(self._talk(-20)[0])[None] * gain(rng.uniform(-6, 8))
        played, echo = acoustics.heard(reference), acoustics.heard(reference * paths)
        past = torch.stack([played.roll(delay, 0) for delay in range(20)])
        weights = torch.linalg.lstsq(past[:, :, 8:200:8].flatten(1).T, echo[:, 8:200:8].reshape(-1, 1)).solution
        late = 0.01 * 0.85 ** torch.arange(len(past))
        predicted = torch.tensordot(weights[:, 0].clamp(0) + late * weights.max(), past, 1)
        predicted *= log_uniform(rng, 0.5, 1.5) * echo.sum(0) / (predicted.sum(0) + 1e-20)
        heard, floor = acoustics.heard(mix + reference * paths), acoustics.heard(noise).mean(0)
        margin = log_uniform(rng, *_ECHO_MARGIN)
        return torch.div(floor * (heard + margin * predicted), floor + (1 + margin) * predicted + 1e-20)
