package testrig

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Env is what a process needs in its environment to see one sound card, and no other.
type Env []string

// Set shows the card to the test's own process.
func (e Env) Set(tb testing.TB) {
	for _, setting := range e {
		name, value, _ := strings.Cut(setting, "=")
		tb.Setenv(name, value)
	}
}

// FixedCard is a card that offers exactly so many channels, as hardware does. It can be refused, but not recorded from.
func FixedCard(tb testing.TB, channels int) Env {
	tb.Helper()
	return configureALSA(tb, tb.TempDir(), fixedDevice(channels))
}

func fixedDevice(channels int) string {
	var device strings.Builder
	fmt.Fprintf(&device, "type multi; slaves.a { pcm { type null }; channels %d }", channels)
	for i := range channels {
		fmt.Fprintf(&device, "; bindings.%d { slave a; channel %d }", i, i)
	}
	return device.String()
}

func configureALSA(tb testing.TB, dir, device string) Env {
	tb.Helper()
	path := filepath.Join(dir, "alsa.conf")
	// Without a second entry PortAudio aborts.
	if err := os.WriteFile(path, fmt.Appendf(nil, "pcm.%s { %s }\npcm.unused { type empty }\n", SoundCardName, device), 0o600); err != nil {
		tb.Fatal(err)
	}
	return Env{"ALSA_CONFIG_PATH=" + path, "PULSE_COOKIE=" + filepath.Join(dir, "cookie")}
}
