"""Makes talkerd's built-in weights and calibrations: python -m train CORPORA, in the folder tools."""

import argparse
import logging
import pickle
from pathlib import Path

import numpy as np
import torch

from . import Random, calibration, corpora, heads, lips, speaker, vad, weights

_SPEECH = Path(__file__).parents[2] / "internal/speech"
_VISION = _SPEECH.parent / "vision"
_DRAWN = {"heads": (heads.train, "head"), "lips": (lips.train, "lips")}
_PARTS = (*_DRAWN, "vad", "speaker", "scoring", "published")
_SCENES, _VAD_STEPS = 14_000, 5000
_SPEAKER_STEPS = 14_000
# The published model is the dearer to run.
_ROOMS, _PUBLISHED_ROOMS = 160, 30


def _seeded(seed: int, part: int) -> Random:
    """Seed a part by itself, so that it comes out the same whichever others are made."""
    torch.manual_seed(seed)
    return np.random.default_rng([seed, part])


def _read(folder: Path, seed: int) -> corpora.Corpora:
    cache = folder / f"decoded-{seed}.pickle"
    if not cache.exists():
        cache.write_bytes(pickle.dumps(corpora.read(folder, _seeded(seed, 0))))
    with cache.open("rb") as file:
        material: corpora.Corpora = pickle.load(file)
    return material


def main() -> None:
    """Make the parts that the command line names."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="the folder of LibriSpeech, speechocean762, ESC-10 and debian")
    parser.add_argument("--only", action="append", choices=_PARTS, help="a part to make; default all")
    parser.add_argument("--models", type=Path, help="the folder of the published model, without which it is not calibrated")
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    torch.set_num_threads(1)  # so that sums are taken in one order
    parts = args.only or _PARTS
    for part, (train, package) in _DRAWN.items():
        if part in parts:
            torch.manual_seed(args.seed)
            weights.save(_VISION / package / f"{part}.safetensors", train())
    if set(parts) <= set(_DRAWN):  # they need no corpus
        return
    material = _read(args.corpora, args.seed)
    if "vad" in parts:
        detector = vad.train(*vad.draw(material, _seeded(args.seed, 1), _SCENES), _VAD_STEPS)
        weights.save(_SPEECH / "vad.safetensors", detector.layers())
    if "speaker" in parts:
        encoder = speaker.train(material, _seeded(args.seed, 2), _SPEAKER_STEPS)
        weights.save(_SPEECH / "embedding/builtin.safetensors", encoder.layers())
    if "scoring" in parts:
        scoring = calibration.calibrate(material, _seeded(args.seed, 3), _ROOMS, speaker.VOICE_SIZE)
        (_SPEECH / "embedding/builtin.json").write_text(scoring)
    if "published" in parts and args.models:
        scoring = calibration.calibrate(material, _seeded(args.seed, 3), _PUBLISHED_ROOMS, None, str(args.models.resolve()))
        (_SPEECH / "campplus/scoring.json").write_text(scoring)


if __name__ == "__main__":
    main()
