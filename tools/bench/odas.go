package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// odas returns the CPU time that ODAS takes for each second of a ring of 8, or 0 if there is no ODAS.
// It gets every advantage: one thread, raw samples at its own rate, no separation, and its start-up left out.
func (b *bench) odas(ctx context.Context, ring recording) (float64, error) {
	if b.ODAS == "" {
		return 0, nil
	}
	shipped, err := os.ReadFile(filepath.Join(b.ODAS, "config/odaslive/matrix_creator.cfg"))
	if err != nil {
		return 0, err
	}
	samples, tracks, file := filepath.Join(ring.dir, "odas.raw"), filepath.Join(ring.dir, "odas.json"), filepath.Join(ring.dir, "odas.cfg")
	settings, err := offline(string(shipped), samples, tracks)
	if err != nil {
		return 0, err
	}
	if err := os.WriteFile(file, []byte(settings), 0o600); err != nil {
		return 0, err
	}
	var costs [2]usage
	for i, seconds := range []float64{0.01, ring.seconds} {
		if err := ffmpeg(ctx, "-i", ring.sound(), "-t", fmt.Sprint(seconds), "-f", "s16le", samples); err != nil {
			return 0, err
		}
		if costs[i], err = measure(ctx, filepath.Join(b.ODAS, "build/bin/odaslive"), "-s", "-c", file); err != nil {
			return 0, err
		}
	}
	if found, err := os.ReadFile(tracks); err != nil || !bytes.Contains(found, []byte(`"dynamic"`)) {
		return 0, errors.Join(errors.New("ODAS tracked nobody"), err)
	}
	return (costs[1].cpu - costs[0].cpu) / ring.seconds, nil
}

var (
	// odasInterface matches a group from its name to the end of its interface. The interface comes first of its inner groups.
	odasInterface = regexp.MustCompile(`((\w+)\s*:\s*\{[^{}]*)interface\s*:\s*\{[^{}]*\}`)
	odasInput     = regexp.MustCompile(`(raw\s*:\s*\{[^{}]*?)fS = \d+;([^{}]*?)hopSize = \d+;`)
	odasOutside   = regexp.MustCompile(`type\s*=\s*"(socket|soundcard\w*|pulseaudio)"`)
)

// offline rewrites settings of ODAS to read 16 kHz samples from one file, write tracks to another, and
// send all else nowhere. ODAS does not compute what goes nowhere.
func offline(settings, samples, tracks string) (string, error) {
	if !odasInput.MatchString(settings) {
		return "", errors.New("ODAS's settings give no rate for its input")
	}
	files := map[string]string{"raw": samples, "tracked": tracks}
	settings = odasInput.ReplaceAllString(settings, "${1}fS = 16000;${2}hopSize = 128;")
	settings = odasInterface.ReplaceAllStringFunc(settings, func(group string) string {
		found := odasInterface.FindStringSubmatch(group)
		if path, kept := files[found[2]]; kept {
			return fmt.Sprintf(`%sinterface: { type = "file"; path = %q; }`, found[1], path)
		}
		return strings.ReplaceAll(found[1], `"json"`, `"undefined"`) + `interface: { type = "blackhole"; }`
	})
	if odasOutside.MatchString(settings) {
		return "", errors.New("ODAS's settings would still open a socket or a sound card")
	}
	return settings, nil
}
