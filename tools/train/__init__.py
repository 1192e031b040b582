"""Trains talkerd's built-in models from public corpora. docs/models.md describes the data and the method."""

import numpy as np
from numpy.typing import NDArray

Samples = NDArray[np.float32]
Mask = NDArray[np.bool_]
Random = np.random.Generator

# These are fixed by internal/dsp/spectrum.
RATE = 16000
WINDOW = 1024
HOP = 320
HOPS_PER_BLOCK = 5
