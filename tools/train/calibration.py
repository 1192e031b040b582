"""Fits the LLRs of internal/speech/embedding/scoring.go, on voices that the encoder was not trained on."""

import json
import logging
import subprocess
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from . import HOP, RATE, Random
from .acoustics import Acoustics, gain
from .corpora import Corpora, Voice
from .utterances import held_out

_HOPS = 250
_LENGTH = _HOPS * HOP
# Each talker has two turns, of this many clips at most. A turn is cut to each of _BLOCKS for the trials.
_CLIPS, _TALKERS = 3, 4
_BLOCKS = (3, 6, 12, 25, 50, 150)
_CORPUS_WEIGHTS = {"librispeech": 0.45, "acted": 0.3, "hedgewars": 0.1, "speechocean": 0.15}
_FREEDOM = 20
_START = {"half_seconds": 1.0, "same": 0.9, "same_spread": 0.1, "different": 0.2, "different_spread": 0.2, "noise": 0.02}


@dataclass
class _Turn:
    room: int
    corpus: str
    name: str
    # So many hops of the voice are played in _HOPS, which makes another voice of it.
    hops: int
    # half says from which half of the talker's speech it is, so that no trial compares speech with itself.
    half: int
    clips: list[Tensor]


def calibrate(corpora: Corpora, rng: Random, rooms: int, voice_size: int | None, models: str = "") -> str:
    """Return the scoring, as JSON, of the built-in model or of the published one in a folder.

    An enrolled voice is compared by the first voice_size values of the embeddings, or by all.
    """
    acoustics, voices = Acoustics(rng, _LENGTH), [voice for voice in corpora.voices if held_out(voice)]
    turns = [turn for room in range(rooms) for turn in _meeting(acoustics, voices, room)]
    command = ["go", "run", "./embed", f"-samples={_LENGTH}", f"-models={models}"]
    sound = b"".join(clip.numpy().tobytes() for turn in turns for clip in turn.clips)
    lines = iter(subprocess.run(command, cwd=Path(__file__).parent, input=sound, stdout=subprocess.PIPE, check=True).stdout.splitlines())
    sums, seconds, keys = [], [], []
    for turn in turns:
        blocks = [block for _ in turn.clips for block in json.loads(next(lines)) if block["Seconds"]]
        for count in (count for count in _BLOCKS if count < 1.4 * len(blocks)):
            part = blocks[int(rng.integers(max(len(blocks) - count, 0) + 1)) :][:count]
            sums.append(np.sum([block["Sum"] for block in part], 0))
            seconds.append(sum(block["Seconds"] for block in part))
            keys.append((turn.room, turn.corpus, turn.name, turn.hops, turn.half))
    embeddings = torch.tensor(np.stack(sums)).float()
    room, corpus, name, speed, half = (torch.from_numpy(key[:, None] == key) for key in np.array(keys).T)
    length, talker = torch.tensor(seconds), corpus & name
    usable = ~talker | speed & ~half
    kinds = {"room": usable & room, "enrolled": usable & ~room & corpus & (length > 3)}
    scoring = {}
    for kind, chosen in kinds.items():
        first, second = chosen.nonzero()[torch.randperm(int(chosen.sum()))[:200_000]].T
        vectors = nn.functional.normalize(embeddings[:, : voice_size if kind == "enrolled" else None])
        fitted = _fit((vectors @ vectors.T)[first, second], length[first], length[second], talker[first, second])
        scoring[kind] = {"size": vectors.shape[1], **fitted}
    return json.dumps(scoring, indent=2) + "\n"


def _meeting(acoustics: Acoustics, voices: list[Voice], index: int) -> list[_Turn]:
    """Return two turns of each of some talkers of one corpus, on one microphone. A third of them change seats between."""
    rng = acoustics.rng
    corpus = rng.choice(list(_CORPUS_WEIGHTS), p=list(_CORPUS_WEIGHTS.values()))
    cast = list(product([voice for voice in voices if voice.corpus == corpus], (225, 250, 280)))
    room, colour, noise_db = acoustics.room(), acoustics.colour(), rng.uniform(-40, -12)
    turns, names = [], set()
    for voice, hops in (cast[i] for i in rng.permutation(len(cast))):
        speech, length = voice.speech(), hops * HOP
        if voice.name in names or len(names) == _TALKERS or len(speech) < 2 * length:
            continue
        names.add(voice.name)
        seat = acoustics.paths(room, 1)
        for half, part in enumerate(np.array_split(speech, 2)):
            seat = acoustics.paths(room, 1) if rng.random() < 1 / 3 else seat
            count = min(len(part) // length, _CLIPS)
            start = int(rng.integers(len(part) - count * length + 1))
            spectra = [
                (acoustics.spectrum(clip) * seat + acoustics.noise(1) * gain(noise_db)) * colour
                for clip in np.split(part[start : start + count * length], count)
            ]
            clips = [torch.fft.irfft(spectrum[0], _LENGTH) * 0.02 for spectrum in spectra]
            turns.append(_Turn(index, corpus, voice.name, hops, half, clips))
    return turns


def llr(p: dict[str, Tensor], cosine: Tensor, first: Tensor, second: Tensor) -> Tensor:
    """Return the LLR of a cosine between so many seconds of speech on each side."""
    shares = 1 / ((1 + p["half_seconds"] / first) * (1 + p["half_seconds"] / second))
    cosine, noise = cosine / shares.sqrt(), p["noise"] * (1 / shares - 1)
    same, different = p["same_spread"] ** 2 + noise, p["different_spread"] ** 2 + noise
    below, above = (p["same"] - cosine).relu(), (cosine - p["different"]).relu()
    return ((different / same).log() + (_FREEDOM + 1) * ((_FREEDOM + above**2 / different) / (_FREEDOM + below**2 / same)).log()) / 2


def _fit(cosine: Tensor, first: Tensor, second: Tensor, same: Tensor) -> dict[str, float]:
    """Minimise Cllr, the cross-entropy of the trials at even odds (Brümmer and du Preez 2006)."""
    logarithms = torch.tensor(list(_START.values())).log().requires_grad_()
    optimiser = torch.optim.Adam([logarithms], 0.03)
    for _ in range(400):
        odds = llr(dict(zip(_START, logarithms.exp(), strict=True)), cosine, first, second)
        cost = (nn.functional.softplus(-odds[same]).mean() + nn.functional.softplus(odds[~same]).mean()) / np.log(4)
        optimiser.zero_grad()
        torch.autograd.backward(cost)
        optimiser.step()
    logging.info("Cllr %.3f over %d trials of %.0f s at most", cost.item(), len(same), _CLIPS * _LENGTH / RATE)
    return {name: round(value, 4) for name, value in zip(_START, logarithms.exp().tolist(), strict=True)}
