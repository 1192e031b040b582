"""The front end that internal/speech computes: a power spectrum a hop, and its log mel bands."""

import numpy as np
import torch
from torch import Tensor

from . import HOP, RATE, WINDOW

BANDS = 64
BINS = WINDOW // 2 + 1
LOW_HZ, HIGH_HZ, KNEE_HZ = 60, 7600, 500
# No band lies further than this under the mean of all, so an empty one has a finite logarithm.
RANGE, LEAST_POWER = 1e-6, 1e-14


def triangles(edges_hz: np.ndarray, bins: int) -> Tensor:
    """Return [bins, filters] triangular filters of unit height between successive edges."""
    hz = np.linspace(0, RATE / 2, bins)[:, None]
    low, centre, high = edges_hz[:-2], edges_hz[1:-1], edges_hz[2:]
    return torch.tensor(np.minimum((hz - low) / (centre - low), (high - hz) / (high - centre)).clip(0)).float()


_FILTERS = triangles(np.geomspace(KNEE_HZ + LOW_HZ, KNEE_HZ + HIGH_HZ, BANDS + 2) - KNEE_HZ, BINS)
_FILTERS /= _FILTERS.sum(0)
_HANN = torch.hann_window(WINDOW)


def power(samples: Tensor) -> Tensor:
    """Return [..., hops, BINS]. Each window ends with its hop, and silence comes before the first."""
    windows = torch.nn.functional.pad(samples, (WINDOW - HOP, 0)).unfold(-1, WINDOW, HOP)
    bins: Tensor = torch.fft.rfft(windows * _HANN)
    return torch.addcmul(bins.real.square(), bins.imag, bins.imag)


def log_mel(spectra: Tensor) -> Tensor:
    """Return [..., BANDS] natural logarithms from [..., BINS] powers."""
    bands = spectra @ _FILTERS
    return (bands + RANGE * bands.mean(-1, keepdim=True) + LEAST_POWER).log()


def history(x: Tensor, taps: int, dilation: int = 1) -> Tensor:
    """Stack each step of [batch, steps, channels] after earlier ones, so that a linear layer is a causal convolution."""
    steps = x.shape[1]
    padded = torch.nn.functional.pad(x, (0, 0, (taps - 1) * dilation, 0))
    return torch.cat([padded[:, tap * dilation : tap * dilation + steps] for tap in range(taps)], -1)
