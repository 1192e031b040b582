"""The published models that label the training material. Both come in their makers' Python packages."""

from importlib.metadata import distribution

import numpy as np
import onnxruntime
import torch
from torch import Tensor, nn

from . import RATE, Samples
from .features import triangles


def _packaged(package: str, path: str) -> str:
    return str(distribution(package).locate_file(path))


class Silero:
    """Silero VAD (MIT)."""

    STEP, CONTEXT = 512, 64

    def __init__(self) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        path = _packaged("silero-vad", "silero_vad/data/silero_vad_16k_sequence.onnx")
        self._session = onnxruntime.InferenceSession(path, options)

    def __call__(self, samples: Samples) -> Samples:
        """Return the probability of speech in each STEP samples."""
        padded = np.pad(samples, (self.CONTEXT, self.STEP))
        windows = np.lib.stride_tricks.sliding_window_view(padded, self.STEP + self.CONTEXT)[:: self.STEP]
        state = np.zeros((1, 1, 128), np.float32)
        inputs = {"input": np.ascontiguousarray(windows), "h": state, "c": state}
        return np.asarray(self._session.run(["speech_probs"], inputs)[0], np.float32)


class Resemblyzer(nn.Module):
    """Resemblyzer's GE2E speaker encoder (Apache 2.0), which heard LibriSpeech and VoxCeleb."""

    SIZE, SAMPLES = 256, 25600
    _WINDOW, _HOP, _BANDS, _RMS = 400, 160, 40, 0.04

    def __init__(self) -> None:
        super().__init__()
        self.lstm = nn.LSTM(self._BANDS, self.SIZE, 3, batch_first=True)
        self.linear = nn.Linear(self.SIZE, self.SIZE)
        # The checkpoint is older than the format that PyTorch can restrict to weights. teachers.txt pins its package.
        saved = torch.load(_packaged("resemblyzer", "resemblyzer/pretrained.pt"), "cpu", weights_only=False)["model_state"]
        self.load_state_dict({name: saved[name] for name in self.state_dict()})
        # Slaney's mel scale is linear up to mel 15, which is 1 kHz.
        mels = np.linspace(0, 15 + 27 * np.log(RATE / 2000) / np.log(6.4), self._BANDS + 2)
        edges = np.where(mels < 15, mels * 1000 / 15, 1000 * 6.4 ** ((mels - 15) / 27))
        self._filters = triangles(edges, self._WINDOW // 2 + 1) * torch.tensor(2 / (edges[2:] - edges[:-2])).float()

    @torch.no_grad()
    def forward(self, clips: Tensor) -> Tensor:
        """Return [clips, SIZE] unit vectors from [clips, SAMPLES] of speech."""
        clips = clips * self._RMS / clips.std(-1, keepdim=True).clamp(1e-6)
        bins = torch.stft(clips, self._WINDOW, self._HOP, window=torch.hann_window(self._WINDOW), return_complex=True)
        bands = (bins.real.square() + bins.imag.square()).mT @ self._filters
        with torch.autocast("cpu"):
            _, (hidden, _) = self.lstm(bands)
        return nn.functional.normalize(self.linear(hidden[-1].float()).relu())
