"""Random tunes for every General MIDI instrument. A solo line with vibrato is the music that is most like a voice."""

import struct
import subprocess
import tempfile
from pathlib import Path

import numpy as np

from . import RATE, Random, Samples

# Choirs and sung vowels are left out: they are voices.
PROGRAMS = [program for program in range(128) if program not in (52, 53, 54, 85, 91)]
_TICKS = 100  # a second


def tune(rng: Random, program: int, seconds: int) -> bytes:
    """Return a MIDI file in which one instrument wanders, now and then with vibrato or a bend."""
    events = [0, 0xC0, program, 0, 0xB0, 1, int(rng.choice([0, 60, 127]))]
    note, pace, elapsed = int(rng.integers(43, 76)), rng.uniform(12, 50), 0
    while elapsed < seconds * _TICKS:
        note = int(np.clip(note + rng.integers(-4, 5), 36, 88))
        rest = int(rng.integers(20, 100)) if rng.random() < 0.15 else 0
        step = int(np.clip(pace * rng.choice([0.5, 1, 1, 2, 3]) / 8, 1, 127))
        bend = rng.integers(-8, 8) if rng.random() < 0.15 else 0
        events += [rest, 0xE0, 0, 64, 0, 0x90, note, int(rng.integers(60, 127))]
        for eighth in range(8):
            events += [step, 0xE0, 0, int(64 + bend * eighth)]
        events += [0, 0x80, note, 0]
        elapsed += rest + 8 * step
    track = bytes([*events, 0, 0xFF, 0x2F, 0])
    return struct.pack(">4sIHHH4sI", b"MThd", 6, 0, 1, _TICKS // 2, b"MTrk", len(track)) + track


def play(midi: bytes, soundfont: Path, seconds: int) -> Samples:
    """Return the first seconds of a MIDI file, as FluidSynth plays it."""
    with tempfile.NamedTemporaryFile(suffix=".mid") as file:
        file.write(midi)
        file.flush()
        command = ["fluidsynth", "-qni", "-R0", "-C0", f"-r{RATE}", "-Traw", "-Ofloat", "-F-", str(soundfont), file.name]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as synthesiser:
            assert synthesiser.stdout
            stereo = np.frombuffer(synthesiser.stdout.read(8 * RATE * seconds), np.float32)
            synthesiser.kill()
    return (stereo[0::2] + stereo[1::2]).astype(np.float32)
