"""Rooms, microphones and noises, as spectra of a whole clip, so that each is one product."""

import numpy as np
import torch
from scipy import fft, signal
from torch import Tensor

from . import RATE, Random, Samples
from .features import power

_RESPONSE_SECONDS = 0.8
_SIZES = 12  # of room, from the driest
_POSITIONS = 24  # in each
_COLOURS = 500


def gain(decibels: float) -> float:
    """Return the factor on an amplitude."""
    return float(10 ** (decibels / 20))


def log_uniform(rng: Random, low: float, high: float) -> float:
    """Draw evenly on a logarithmic scale."""
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def response(rng: Random, t60: float, direct_db: float) -> Samples:
    """Return an impulse response of unit energy: the direct path, early reflections, and a tail that dulls."""
    t = np.arange(int(_RESPONSE_SECONDS * RATE)) / RATE
    density = np.minimum(0.01 + (t / rng.uniform(0.03, 0.1)) ** 2, 1)
    arrivals = rng.standard_normal(len(t)) * (rng.random(len(t)) < density) / np.sqrt(density) * (t > 0.001)
    low = signal.lfilter([0.4], [1, -0.6], arrivals)
    echoes = low * 1000 ** (-t / t60) + (arrivals - low) * 1000 ** (-t / t60 / rng.uniform(0.5, 1))
    echoes /= np.linalg.norm(echoes)
    echoes[0] = gain(direct_db)
    echoes[rng.integers(4, 40)] += echoes[0] * rng.uniform(0, 0.8) ** 2  # the table
    return np.asarray(echoes / np.linalg.norm(echoes), np.float32)


class Acoustics:
    """Draws conditions for clips of one length."""

    def __init__(self, rng: Random, length: int) -> None:
        self.rng, self.length = rng, length
        self.hz = np.linspace(0, RATE / 2, length // 2 + 1, dtype=np.float32).clip(1)
        self._rooms = [
            torch.fft.rfft(torch.tensor(np.stack([self._position(t60) for _ in range(_POSITIONS)])), length) for t60 in np.geomspace(0.08, 1, _SIZES)
        ]
        self._white = torch.randn(16 * len(self.hz), dtype=torch.complex64) * length**0.5
        self._phases = self._white.sgn()
        self._colours = [self._colour() for _ in range(_COLOURS)]
        self._noises = [self._noise_shape() for _ in range(_COLOURS)]

    def spectrum(self, samples: Samples) -> Tensor:
        """Return the spectrum of samples played in the time of one clip: more of them sound faster and higher."""
        bins: Tensor = torch.from_numpy(fft.rfft(samples))[: len(self.hz)] * (self.length / len(samples))
        return torch.nn.functional.pad(bins, (0, len(self.hz) - len(bins)))

    def microphones(self) -> int:
        """Draw how many are pooled."""
        return int(self.rng.choice([1, 2, 4], p=[0.76, 0.12, 0.12]))

    def room(self) -> Tensor:
        """Draw a room, for paths."""
        room: Tensor = self._rooms[self.rng.integers(_SIZES)]
        return room

    def paths(self, room: Tensor, microphones: int) -> Tensor:
        """Draw a source's transfer function to each microphone."""
        return room[torch.from_numpy(self.rng.integers(_POSITIONS, size=microphones))]

    def colour(self) -> Tensor:
        """Draw the frequency response of a microphone, a mouth or a line."""
        return self._colours[self.rng.integers(_COLOURS)]

    def noise(self, microphones: int) -> Tensor:
        """Draw steady noise of unit power: air, mains hum, a motor."""
        starts = self.rng.integers(len(self._white) - len(self.hz), size=microphones)
        white = torch.stack([self._white[start : start + len(self.hz)] for start in starts])
        return white * self._noises[self.rng.integers(_COLOURS)]

    def anew(self, noise: Tensor) -> Tensor:
        """Return other noise with the same spectrum."""
        start = self.rng.integers(len(self._white) - len(self.hz))
        return torch.mul(noise, self._phases[start : start + len(self.hz)])

    def heard(self, spectra: Tensor, clipping: bool = False) -> Tensor:
        """Return the short-time power of [microphones, bins] spectra, pooled."""
        samples = torch.from_numpy(fft.irfft(spectra.numpy(), self.length))
        if clipping:
            limit = samples.abs().max() * self.rng.uniform(0.15, 0.8)
            samples = limit * torch.tanh(samples / limit)
        return power(samples).mean(0)

    def _position(self, t60: float) -> Samples:
        return response(self.rng, t60, self.rng.uniform(-6, 10) - 12 * np.log10(t60 / 0.3))

    def curve(self, tilt_db: float, bumps_db: float) -> np.ndarray:
        """Return a smooth gain, with a tilt an octave and bumps of about so many decibels."""
        knots = np.sort(self.rng.uniform(0, 1, 12)) ** 2 * RATE / 2
        bumps = np.interp(self.hz, knots, self.rng.normal(0, bumps_db, len(knots)))
        return np.asarray(10 ** ((bumps + tilt_db * np.log2(self.hz.clip(60) / 600)) / 20))

    def _colour(self) -> Tensor:
        rng = self.rng
        curve = self.curve(rng.normal(0, 1.5), rng.uniform(0, 4))
        low, high = log_uniform(rng, 20, 200), rng.uniform(6500, 11000)
        if rng.random() < 0.2:  # a telephone, or a file at 8 kHz
            low, high = log_uniform(rng, 50, 330), rng.uniform(3300, 3800)
        elif rng.random() < 0.1:
            high = rng.uniform(4000, 6500)
        passed = (1 + (low / self.hz) ** 6) ** -0.5 * (1 + (self.hz / high).astype(float) ** rng.uniform(30, 120)) ** -0.5
        return torch.tensor(curve * passed).float()

    def _noise_shape(self) -> Tensor:
        rng = self.rng
        shape = self.curve(rng.uniform(-7, 0.5), rng.uniform(0, 5))
        if rng.random() < 0.4:
            fundamental = rng.choice([50, 60, 100, 120, log_uniform(rng, 70, 900)])
            tones = np.arange(1, rng.integers(2, 14)) * fundamental * self.length / RATE
            tones = tones[tones < len(shape)].astype(int)
            shape[tones] *= np.sqrt(len(shape) / 300) * 10 ** rng.uniform(0, 1.2, len(tones))
        return torch.tensor(shape / np.sqrt(np.mean(shape**2))).float()


def strokes(rng: Random, length: int) -> Samples:
    """Return typing, steps, cutlery, clapping or applause: damped resonances, struck sparsely or densely."""
    samples = np.zeros(length, np.float32)
    rate, pitch, ring = log_uniform(rng, 1, 150), log_uniform(rng, 120, 4000), log_uniform(rng, 0.002, 0.05)
    t = np.arange(int(5 * ring * RATE)) / RATE
    swell = np.interp(np.arange(length), np.linspace(0, length, 14), rng.normal(0.5, 0.6, 14)).clip(0, 1)
    for _ in range(4):
        radius = np.exp(-np.pi * pitch / log_uniform(rng, 1, 40) / RATE)
        centre = min(pitch * rng.uniform(0.6, 1.6), 7500)
        burst = rng.standard_normal(len(t)) * np.exp(-t / ring)
        stroke = signal.lfilter([1, -1], [1, -2 * radius * np.cos(2 * np.pi * centre / RATE), radius**2], burst)
        for start in rng.integers(length - len(t), size=1 + rng.poisson(rate * length / RATE / 4)):
            samples[start : start + len(t)] += stroke * (rng.lognormal(0, 0.5) * (swell[start] + 0.01))
    return samples


def rustle(rng: Random, length: int) -> Samples:
    """Return breath, paper or clothes: noise with a few resonances that swells at the pace of syllables."""
    samples = rng.standard_normal(length)
    for _ in range(rng.integers(1, 4)):
        radius, angle = rng.uniform(0.6, 0.96), 2 * np.pi * log_uniform(rng, 150, 5000) / RATE
        samples += signal.lfilter([3 * (1 - radius)], [1, -2 * radius * np.cos(angle), radius**2], samples)
    knots = int(length / RATE * log_uniform(rng, 2, 30))
    swell = np.interp(np.arange(length), np.linspace(0, length, knots), rng.normal(-0.3, 1, knots)).clip(0.01)
    return np.asarray(samples * swell**2, np.float32)


def rumble(rng: Random, length: int) -> Samples:
    """Return breath on a microphone, a knock on its stand or a chair on the floor: low noise that comes and goes."""
    low = signal.butter(int(rng.integers(1, 4)), log_uniform(rng, 50, 900), fs=RATE, output="sos")
    knots = int(length / RATE * log_uniform(rng, 1, 8))
    swell = np.interp(np.arange(length), np.linspace(0, length, knots), rng.normal(-0.5, 1, knots)).clip(0)
    return np.asarray(signal.sosfilt(low, rustle(rng, length) + rng.standard_normal(length) / 3) * (swell + 1e-3), np.float32)


def tones(rng: Random, length: int) -> Samples:
    """Return a buzzer, a motor or a telephone that vibrates: harmonics of a steady pitch, switched on and off."""
    samples, at = np.zeros(length, np.float32), int(rng.integers(length // 2))
    while at < length:
        period = int(RATE / log_uniform(rng, 60, 900))
        harmonics = np.arange(1, period // 2 + 1)
        amplitudes = harmonics ** -rng.uniform(0.3, 2) * rng.lognormal(0, rng.random(), len(harmonics))
        cycle = np.fft.irfft(np.r_[0, amplitudes * (harmonics <= rng.integers(3, 60)) * 1j], period)
        count = min(int(log_uniform(rng, 0.15, 4) * RATE), length - at)
        samples[at : at + count] = np.resize(cycle / cycle.std(), count)
        at += count + int(log_uniform(rng, 0.1, 3) * RATE)
    return samples


def excerpt(rng: Random, samples: Samples, length: int) -> Samples:
    """Return length samples from anywhere in a clip, which loops."""
    start = int(rng.integers(max(len(samples) - length, 0) + 1))
    return np.resize(samples[start : start + length], length)


def loudness(samples: Samples) -> float:
    """Return the amplitude of a sound while it sounds, however sparse it is."""
    powers = np.square(samples[: len(samples) // 1600 * 1600]).reshape(-1, 1600).mean(1, dtype=float)
    return float(np.sqrt(np.sum(powers**2) / (np.sum(powers) + 1e-30)) + 1e-9)
