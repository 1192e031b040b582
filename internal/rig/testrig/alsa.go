package testrig

import (
	"fmt"
	"os"
	"os/exec"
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

func configureALSA(tb testing.TB, dir, device string, more ...string) Env {
	tb.Helper()
	path := filepath.Join(dir, "alsa.conf")
	// Without a second entry PortAudio aborts.
	if err := os.WriteFile(path, fmt.Appendf(nil, "pcm.%s { %s }\npcm.unused { type empty }\n%s\n", SoundCardName, device, strings.Join(more, "\n")), 0o600); err != nil {
		tb.Fatal(err)
	}
	return Env{"ALSA_CONFIG_PATH=" + path, "PULSE_COOKIE=" + filepath.Join(dir, "cookie")}
}

// CompiledCard is a card made of an ALSA plugin called "card", from its C source.
func CompiledCard(tb testing.TB, source string) Env {
	tb.Helper()
	dir := tb.TempDir()
	library := filepath.Join(dir, "card.so")
	if said, err := exec.CommandContext(tb.Context(), "gcc", "-shared", "-fPIC", "-DPIC", "-o", library, source, "-lasound").CombinedOutput(); err != nil {
		tb.Fatalf("%v\n%s", err, said)
	}
	return configureALSA(tb, dir, "type card", fmt.Sprintf("pcm_type.card.lib %q", library))
}
