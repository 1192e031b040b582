//go:build cgo

package capture

import (
	"context"
	"log/slog"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"talkerd/internal/dsp/spectrum"
	"talkerd/internal/dsp/vec"
	"talkerd/internal/input/pcm"
	"talkerd/internal/input/source"
	"talkerd/internal/rig/testrig"
)

var quiet = slog.New(slog.DiscardHandler)

func TestMain(m *testing.M) {
	ServeChild()
	os.Exit(m.Run())
}

func TestEachChannelOfACardArrivesInItsPlaceAt16kHz(t *testing.T) {
	const channels, amplitude = testrig.SoundCardChannels, 0.25
	frequency := func(channel int) float64 { return 500 + 700*float64(channel) }
	tones := make([][]float32, channels)
	for c := range tones {
		for i := range 2 * testrig.SoundCardRate {
			tones[c] = append(tones[c], float32(amplitude*math.Sin(2*math.Pi*frequency(c)*float64(i)/testrig.SoundCardRate)))
		}
	}
	card := testrig.NewSoundCard(t)
	card.Set(t)
	play := card.Load(testrig.WAV(t, testrig.SoundCardRate, tones))

	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	sound, err := Open(ctx, "ARR", source.Channels{Highest: channels}, quiet)
	if err != nil {
		t.Fatal(err)
	}
	defer sound.Close()
	play()
	block := pcm.NewBlock(sound.Channels())
	for read, loud := 0, 0; loud < 3; read++ {
		if err := sound.Read(block); err != nil || read > 200 {
			t.Fatalf("no tone after %d blocks: %v", read, err)
		}
		if vec.MaxAbs(block[0]) > 0 {
			loud++
		}
	}

	for c, samples := range block {
		var re, im float64
		for i, s := range samples {
			sin, cos := math.Sincos(2 * math.Pi * frequency(c) * float64(i) / spectrum.Rate)
			re, im = re+float64(s)*cos, im+float64(s)*sin
		}
		if got := 2 * math.Hypot(re, im) / spectrum.BlockSize; math.Abs(got-amplitude) > 0.001 {
			t.Errorf("channel %d has its tone at amplitude %.4f, want %v", c+1, got, amplitude)
		}
	}
}

func TestACardIsListedWithItsChannelsAndRates(t *testing.T) {
	testrig.NewSoundCard(t).Set(t)
	devices, err := Devices(t.Context(), quiet)
	if err != nil {
		t.Fatal(err)
	}
	i := slices.IndexFunc(devices, func(d Device) bool { return d.ID == testrig.SoundCardName })
	if i < 0 || devices[i].Channels < 8 || !slices.Contains(devices[i].Rates, testrig.SoundCardRate) {
		t.Errorf("got %+v, want a card with 8 channels at 48 kHz", devices)
	}
}

func TestAStereoCardUnderASixChannelPresetNamesTheFirmware(t *testing.T) {
	testrig.FixedCard(t, 2).Set(t)
	var said strings.Builder
	log := slog.New(slog.NewTextHandler(&said, nil))
	_, err := Open(t.Context(), testrig.SoundCardName, source.Channels{Highest: 6, Preset: "respeaker-usb-v2"}, log)
	testrig.WantError(t, err, "offers 2 channels", "6-channel firmware")
	if said.Len() > 0 {
		t.Errorf("ALSA's chatter reached the log above debug level:\n%s", &said)
	}
}

func TestAnAbsentCardIsReportedWithThoseThatArePresent(t *testing.T) {
	testrig.FixedCard(t, 2).Set(t)
	_, err := Open(t.Context(), "UMC1820", source.Channels{Highest: 1}, quiet)
	testrig.WantError(t, err, `"array"`, "array.device")
}

func TestChoosingADevice(t *testing.T) {
	devices := []Device{
		{ID: "usb-0:1", Name: "UMC1820: USB Audio (hw:1,0)"},
		{ID: "usb-0:2", Name: "UMC1820: USB Audio (hw:2,0)"},
		{ID: "ceiling2", Name: "ceiling2"},
		{ID: "ceiling", Name: "ceiling"},
	}
	for wanted, index := range map[string]int{"usb-0:2": 1, "HW:1": 0, "ceiling": 3, "ling2": 2} {
		if got, err := choose(devices, wanted); err != nil || got != index {
			t.Errorf("%q chose %d, %v; want %d", wanted, got, err, index)
		}
	}
	_, err := choose(devices, "umc1820")
	testrig.WantError(t, err, "2 capture devices match", `"usb-0:1", "usb-0:2"`)
}

func TestACardKeepsItsIDUnderAnotherNumber(t *testing.T) {
	const socket = "pci-0000:00:14.0-usb-0:2:1.0"
	for _, card := range []string{"1", "12"} {
		links := t.TempDir()
		for name, target := range map[string]string{socket: card, "pci-0000:00:14.0-usb-0:1:1.0": "2"} {
			if err := os.Symlink("../controlC"+target, filepath.Join(links, name)); err != nil {
				t.Fatal(err)
			}
		}
		name := "UMC1820: USB Audio (hw:" + card + ",0)"
		if got := stableID(name, links); got != socket {
			t.Errorf("as card %s its id is %q, want %q", card, got, socket)
		}
		if got := stableID(name, filepath.Join(links, "absent")); got != "UMC1820: USB Audio" {
			t.Errorf("as card %s without udev its id is %q", card, got)
		}
	}
}
