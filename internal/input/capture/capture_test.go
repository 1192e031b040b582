//go:build cgo

package capture

import (
	"context"
	"log/slog"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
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

func TestACardThatHasOnlyS24LEIsHeard(t *testing.T) {
	testrig.CompiledCard(t, "testdata/card.c").Set(t)
	sound, err := Open(t.Context(), testrig.SoundCardName, source.Channels{Highest: 3}, quiet)
	if err != nil {
		t.Fatal(err)
	}
	defer sound.Close()
	block := pcm.NewBlock(sound.Channels())
	if err := sound.Read(block); err != nil {
		t.Fatal(err)
	}
	for c, samples := range block {
		if math.Abs(float64(samples[100])-float64(c)/16) > 1e-4 {
			t.Errorf("channel %d is at %v", c+1, samples[100])
		}
	}
}

func TestAnOverflowIsCountedInFullAndTimeDoesNotSlip(t *testing.T) {
	testrig.CompiledCard(t, "testdata/card.c").Set(t)
	var lost atomic.Int32
	ctx, cancel := context.WithTimeout(source.WithTrace(t.Context(), source.Trace{Lost: func() { lost.Add(1) }}), time.Minute)
	defer cancel()
	sound, err := Open(ctx, testrig.SoundCardName, source.Channels{Highest: 8}, quiet)
	if err != nil {
		t.Fatal(err)
	}
	defer sound.Close()
	block, blocks := pcm.NewBlock(sound.Channels()), 0
	// origin returns when the sound began, by the promptest of the next blocks.
	origin := func(count int) time.Time {
		var origins []time.Time
		for range count {
			if err := sound.Read(block); err != nil {
				t.Fatal(err)
			}
			blocks++
			origins = append(origins, time.Now().Add(-time.Duration(blocks)*source.BlockTime))
		}
		return slices.MinFunc(origins, time.Time.Compare)
	}
	before := origin(10)
	for _, pid := range testrig.Children(t, os.Getpid()) {
		if number, _ := strconv.Atoi(pid); strings.Contains(testrig.Arguments(pid), childFlag) {
			process, _ := os.FindProcess(number)
			testrig.Freeze(process, true)
			time.Sleep(time.Second)
			testrig.Freeze(process, false)
		}
	}
	if slip := origin(25).Sub(before); slip.Abs() > 150*time.Millisecond || lost.Load() < 7 {
		t.Errorf("a second's stall made time slip by %v, and %d blocks were counted", slip, lost.Load())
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
