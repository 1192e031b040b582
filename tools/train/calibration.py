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

from . import HOP, Random
from .acoustics import Acoustics, gain
from .corpora import Corpora, Voice
from .utterances import held_out

_HOPS = 250
_LENGTH = _HOPS * HOP
# Each talker has two turns, of this many clips at most. The trials take the first _SECONDS of a turn.
_CLIPS, _TALKERS = 3, 4
_SECONDS = (0.3, 0.6, 1.2, 2.5, 5, 15)
# A voice varies more in talk than in reading. So from turn to turn it is faster or slower by up to this
# many hops in _HOPS, which moves its pitch and formants, and its spectrum tilts by about these decibels an octave.
_EFFORT_HOPS, _EFFORT_TILT = 5, 0.7
_CORPUS_WEIGHTS = {"librispeech": 0.55, "acted": 0.3, "speechocean": 0.15}
_TRIALS, _FREEDOM = 20_000, 20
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
        heard = np.cumsum([block["Seconds"] for block in blocks])
        for count in sorted({min(int(np.searchsorted(heard, length)) + 1, len(blocks)) for length in _SECONDS} - {0}):
            part = blocks[:count]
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
        pairs = [(chosen & (talker == one)).nonzero() for one in (True, False)]
        first, second = torch.cat([part[torch.randperm(len(part))[:_TRIALS]] for part in pairs]).T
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
    turns = []
    names: set[str] = set()
    for voice, hops in (cast[i] for i in rng.permutation(len(cast))):
        speech = voice.speech()
        if voice.name in names or len(names) == _TALKERS or len(speech) < 2 * (hops + _EFFORT_HOPS) * HOP:
            continue
        names.add(voice.name)
        seat = acoustics.paths(room, 1)
        for half, part in enumerate(np.array_split(speech, 2)):
            seat = acoustics.paths(room, 1) if rng.random() < 1 / 3 else seat
            length = (hops + int(rng.integers(-_EFFORT_HOPS, _EFFORT_HOPS + 1))) * HOP
            path = seat * torch.from_numpy(acoustics.curve(rng.normal(0, _EFFORT_TILT), 0)).float()
            count = min(len(part) // length, _CLIPS)
            start = int(rng.integers(len(part) - count * length + 1))
            spectra = [
                (acoustics.spectrum(clip) * path + acoustics.noise(1) * gain(noise_db)) * colour
                for clip in np.split(part[start : start + count * length], count)
            ]
            clips = [torch.fft.irfft(spectrum[0], _LENGTH) * 0.02 for spectrum in spectra]
            turns.append(_Turn(index, corpus, voice.name, hops, half, clips))
    return turns


def _student(error: Tensor, variance: Tensor) -> Tensor:
    """Return the log density of Student's t, up to a constant."""
    return -(variance.log() + (_FREEDOM + 1) * (error.square() / variance / _FREEDOM).log1p()) / 2


def _fit(cosine: Tensor, first: Tensor, second: Tensor, same: Tensor) -> dict[str, float]:
    """Maximise the likelihood of cosines between so many seconds on each side, with equal weight on each kind of trial."""
    logarithms = torch.tensor(list(_START.values())).log().requires_grad_()
    optimiser = torch.optim.Adam([logarithms], 0.05)
    for _ in range(300):
        p = dict(zip(_START, logarithms.exp(), strict=True))
        shares = 1 / ((1 + p["half_seconds"] / first) * (1 + p["half_seconds"] / second))
        one, two = (
            _student(cosine - p[kind] * shares.sqrt(), p[f"{kind}_spread"] ** 2 * shares + p["noise"] * (1 - shares))
            for kind in ("same", "different")
        )
        optimiser.zero_grad()
        torch.autograd.backward(-one[same].mean() - two[~same].mean())
        optimiser.step()
    cllr = (nn.functional.softplus(two - one)[same].mean() + nn.functional.softplus(one - two)[~same].mean()) / np.log(4)
    logging.info("Cllr %.3f over %d trials", cllr.item(), len(same))
    return {name: round(value, 4) for name, value in zip(_START, logarithms.exp().tolist(), strict=True)}
