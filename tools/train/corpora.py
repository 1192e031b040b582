"""Reads the corpora into voices, music and other sounds."""

import re
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soundfile
from scipy import ndimage, signal

from . import HOP, RATE, Mask, Random, Samples, midi
from .teachers import Silero

# For each corpus of speech, the files and the part of their path that tells the talker.
VOICES = {
    "librispeech": ("LibriSpeech/**/*.flac", r"/(\d+)-\d+-\d+\.flac"),
    "speechocean": ("speechocean762/WAVE/*/*.WAV", r"SPEAKER(\d+)"),
    "acted": ("debian/fillets-ng-data-??/**/*.ogg", r"/(cs|nl)/\w+-([mv])-"),
    "hedgewars": ("debian/hedgewars-data/**/voices/*/*.ogg", r"voices/(?!Robot|Singer)(\w+)/"),
    "asterisk": ("debian/asterisk-core-sounds-*/**/vm-*.g722", r"_[fm]_(\w+)/"),
    "tuxpaint": ("debian/tuxpaint-stamps-default/**/*_desc_*.ogg", r"_desc_(\w+)\.ogg"),
    "klettres": ("debian/klettres-data/**/*.ogg", r"/klettres/(\w+)/"),
    "ktuberling": ("debian/ktuberling-data/**/sounds/*/*", r"/sounds/(\w+)/"),
}
MUSIC = [
    "asc-music/**/*.mp3",
    "asterisk-moh-opsound-g722/**/*.g722",
    "colobot-common-sounds/**/music/*",
    "drascula-music/**/*.ogg",
    "fillets-ng-data/**/music/*",
    "hedgewars-data/**/Music/*",
    "hyperrogue-music/**/music/*",
    "lincity-ng-data/**/music/*/*",
    "lomiri-sounds/**/ringtones/*",
    "planetblupi-music-ogg/**/*.ogg",
    "scratch/**/Music Loops/*",
    "singularity-music/**/*.ogg",
    "warzone2100-music/**/*.opus",
    "wesnoth-1.16-music/**/*.ogg",
]
SEQUENCED = ["openttd-openmsx/**/*.mid", "planetblupi-music-midi/**/*.mid", "simutrans-data/**/*.mid"]
SOUNDFONT = "timgm6mb-soundfont/**/*.sf2"
# These hold no speech, whatever the teacher says.
SOUNDS = [
    "ESC-10/*/*.ogg",
    "debian/scratch/**/Sounds/[AIP]*/*",
    "debian/sonic-pi-samples/**/*.flac",
    "debian/tuxpaint-stamps-default/**/stamps/animals/**/*.ogg",
]
# These may, and are dropped where the teacher hears some.
EFFECTS = [
    "colobot-common-sounds/**/sounds/*",
    "fillets-ng-data/**/sound/**/*.ogg",
    "hedgewars-data/**/Sounds/*.ogg",
    "hyperrogue-music/**/sounds/*",
    "lincity-ng-data/**/sounds/*",
    "lomiri-sounds/**/notifications/*",
    "minetest-data/**/*.ogg",
    "oxygen-sounds/**/*.ogg",
    "scratch/**/Sounds/[EH]*/*",
    "sound-theme-freedesktop/**/*.oga",
    "tuxpaint-stamps-default/**/stamps/[fhmntv]*/**/*.ogg",
]

VOICE_SECONDS = {"acted": 600, "asterisk": 150, "librispeech": 100}
USUAL_VOICE_SECONDS, LEAST_VOICE_SECONDS = 60, 5
EXCERPT_SECONDS, EXCERPTS = 15, 4


@dataclass
class Voice:
    """One talker's utterances end to end, each at unit power, and the hops in which they sound."""

    corpus: str
    name: str
    samples: Samples
    active: Mask

    def speech(self) -> Samples:
        """Return the samples with long pauses cut short."""
        kept: Mask = np.repeat(ndimage.binary_dilation(self.active, iterations=4), HOP)
        return self.samples[kept]


@dataclass
class Corpora:
    """All the training material, at RATE."""

    voices: list[Voice]
    music: list[Samples]
    sounds: list[Samples]


def read(folder: Path, rng: Random) -> Corpora:
    """Read the corpora that lie in a folder under their public names."""
    silero, debian = Silero(), folder / "debian"
    voices, sounds = _synthetic()
    for corpus, (pattern, talker) in VOICES.items():
        files = defaultdict(list)
        for path in _find(folder, [pattern]):
            if found := re.search(talker, path.as_posix()):
                files["-".join(found.groups())].append(path)
        voices += [_voice(corpus, name, paths, silero, rng) for name, paths in files.items()]

    def wordless(clip: Samples) -> bool:
        return bool(np.sum(silero(clip / np.abs(clip).max() / 2) > 0.7) < max(5, len(clip) / Silero.STEP / 20))

    def audible(clips: list[Samples]) -> list[Samples]:
        return [clip for clip in clips if len(clip) > 4 * HOP and clip.std() > 1e-5]

    def effects(root: Path, patterns: list[str]) -> list[Samples]:
        return audible([decode(path, EXCERPT_SECONDS) for path in _find(root, patterns) if "_desc" not in path.name])

    sounds += effects(folder, SOUNDS) + list(filter(wordless, effects(debian, EFFECTS)))
    music = list(filter(wordless, audible([clip for path in _find(debian, MUSIC) for clip in _excerpts(path)])))
    soundfont = next(_find(debian, [SOUNDFONT]))
    tunes = [midi.tune(rng, program, EXCERPT_SECONDS) for program in 2 * midi.PROGRAMS]
    tunes += [path.read_bytes() for path in _find(debian, SEQUENCED)]
    music += audible([midi.play(tune, soundfont, EXCERPT_SECONDS) for tune in tunes])
    return Corpora([voice for voice in voices if voice.active.sum() * HOP > LEAST_VOICE_SECONDS * RATE], music, sounds)


def decode(path: Path, seconds: float, start: float = 0) -> Samples:
    """Return part of a sound file, in mono."""
    if path.suffix == ".g722":
        command = ["ffmpeg", "-v", "error", "-f", "g722", "-i", str(path), "-t", str(seconds), "-f", "f32le", "-"]
        return np.frombuffer(subprocess.run(command, capture_output=True, check=True).stdout, np.float32)
    with soundfile.SoundFile(path) as file:
        file.seek(int(start * file.samplerate))
        channels = file.read(int(seconds * file.samplerate), "float32", always_2d=True)
        mono = channels @ np.full(file.channels, 1 / file.channels, np.float32)
        return np.asarray(signal.resample_poly(mono, RATE, file.samplerate), np.float32)


def activity(samples: Samples, silero: Silero | None) -> Mask:
    """Label each hop of a clean utterance. The teacher finds the speech, and its level gives the exact ends."""
    level = 10 * np.log10(np.square(samples).reshape(-1, HOP).mean(1) + 1e-10)
    quiet, loud = np.percentile(level, [5, 95])
    active = level > np.clip(quiet + 6, loud - 35, loud - 18)
    if silero:
        heard = silero(samples / np.abs(samples).max() / 2)[np.arange(len(level)) * HOP // Silero.STEP] > 0.5
        active &= ndimage.binary_dilation(heard, iterations=4)
    closed = ndimage.binary_closing(active, np.ones(7)) | active
    return np.asarray(ndimage.binary_opening(closed, np.ones(3)), bool)


def _find(folder: Path, patterns: list[str]) -> Iterator[Path]:
    for pattern in patterns:
        paths = sorted(path for path in folder.glob(pattern) if path.is_file())
        if not paths:
            raise FileNotFoundError(f"{folder} has no {pattern}; docs/models.md says where to get it")
        yield from paths


def _excerpts(path: Path) -> list[Samples]:
    length = 0 if path.suffix == ".g722" else soundfile.info(path).duration
    count = int(np.clip(length / EXCERPT_SECONDS - 1, 1, EXCERPTS))
    return [decode(path, EXCERPT_SECONDS, length * i / count) for i in range(count)]


def _voice(corpus: str, name: str, paths: list[Path], silero: Silero, rng: Random) -> Voice:
    utterances, masks = [np.zeros(0, np.float32)], [np.zeros(0, bool)]
    for index in rng.permutation(len(paths)):
        samples = np.pad(decode(paths[index], 60), 4 * HOP)
        samples = samples[: len(samples) // HOP * HOP]
        if not samples.any() or not (active := activity(samples, silero)).any():
            continue
        utterances.append(samples / samples[np.repeat(active, HOP)].std())
        masks.append(active)
        if sum(mask.sum() for mask in masks) * HOP > VOICE_SECONDS.get(corpus, USUAL_VOICE_SECONDS) * RATE:
            break
    return Voice(corpus, name, np.concatenate(utterances), np.concatenate(masks))


def _synthetic() -> tuple[list[Voice], list[Samples]]:
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["go", "run", "./synthetic", folder], cwd=Path(__file__).parent, check=True)
        talk = {path.stem: np.fromfile(path, np.float32) for path in _find(Path(folder), ["voices/*"])}
        noises = [np.fromfile(path, np.float32) for path in _find(Path(folder), ["noises/*"])]
    return [Voice("synthetic", name, x / x.std(), activity(x, None)) for name, x in talk.items()], noises
