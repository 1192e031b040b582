package media

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"talkerd/internal/dsp/spectrum"
	"talkerd/internal/input/pcm"
	"talkerd/internal/rig/testrig"
)

const secondOfNoise = "anoisesrc=d=1.05:r=16000:seed=1"

func TestAWAVFileSoundsTheSameWithAndWithoutADecoder(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		codec, channels, rate string
		plain                 bool
	}{
		{"pcm_s16le", "1", "16000", true},
		{"pcm_s16le", "6", "44100", true}, // with the extensible header
		{"pcm_f32le", "2", "48000", true},
		{"pcm_s32le", "1", "16000", false},
		{"pcm_mulaw", "1", "8000", false},
	} {
		file := probed(t, testrig.File(t, "sound.wav", "-f", "lavfi", "-i", secondOfNoise, "-ac", c.channels, "-ar", c.rate, "-c:a", c.codec))
		if file.plain != c.plain || file.Duration < 1.04 || file.Duration > 1.06 {
			t.Errorf("%+v is taken for %+v", c, file)
		}
		decoded := &File{Path: file.Path, HasSound: true, tracks: file.tracks}
		if got := firstChannel(t, file); len(got) != spectrum.Rate || !slices.Equal(got, firstChannel(t, decoded)) {
			t.Errorf("%+v: its %d samples are not ffmpeg's", c, len(got))
		}
	}
}

func TestAWAVFileEndsWithItsSamplesWhateverItsHeaderSays(t *testing.T) {
	t.Parallel()
	whole, err := os.ReadFile(testrig.File(t, "sound.wav", "-f", "lavfi", "-i", secondOfNoise))
	check(t, err)
	for name, c := range map[string]struct {
		content []byte
		blocks  int
	}{
		"written to a pipe":  {testrig.FFmpeg(t, "-f", "lavfi", "-i", secondOfNoise, "-f", "wav", "-"), 10},
		"cut off":            {whole[:len(whole)/2], 5},
		"said to be shorter": {bytes.Replace(whole, []byte("data\x40\x83"), []byte("data\x40\x03"), 1), 10},
		"followed by a tag":  {slices.Concat(whole, []byte("ID3\x03"), make([]byte, 0x8000)), 10},
		"followed by a note": {slices.Concat(whole, []byte("LIST\x00\x80\x00\x00"), make([]byte, 0x8000)), 10},
	} {
		path := filepath.Join(t.TempDir(), "sound.wav")
		check(t, os.WriteFile(path, c.content, 0o600))
		if got := len(firstChannel(t, probed(t, path))); got != c.blocks*spectrum.BlockSize {
			t.Errorf("%s: it has %d samples, not %d blocks", name, got, c.blocks)
		}
	}
}

func TestAWAVFilePast4GiBIsMeasuredWholeThoughItsSizeWrappedRound(t *testing.T) {
	t.Parallel()
	for _, codec := range []string{"pcm_s16le", "pcm_s24le"} {
		path := testrig.File(t, "long.wav", "-f", "lavfi", "-i", secondOfNoise, "-c:a", codec)
		info, err := os.Stat(path)
		check(t, errors.Join(err, os.Truncate(path, info.Size()+3<<32))) // It is sparse.
		file := probed(t, path)
		sound, err := file.OpenSound(t.Context(), quiet)
		check(t, err)
		for block, read := pcm.NewBlock(1), 0; read < 100; read++ {
			check(t, sound.Read(block))
		}
		if sound.Close(); file.Duration < (1<<32)/spectrum.Rate {
			t.Errorf("%s: it lasts %v s", codec, file.Duration)
		}
	}
}
