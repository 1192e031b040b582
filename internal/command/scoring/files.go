package scoring

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"talkerd/fusion"
	"talkerd/internal/output/heatmaps"
)

// The files of a folder of truth.
const (
	TruthFile  = "truth.jsonl"
	SpeechFile = "truth.rttm"
)

// Folder scores what analyze wrote into dir. The truth is a .jsonl file, an
// .rttm file, or a folder that holds TruthFile, SpeechFile or both.
func Folder(dir, truthPath string) (Figures, error) {
	truth, speechLines, err := readTruth(truthPath)
	if err != nil {
		return Figures{}, err
	}
	frames, err := readLines(filepath.Join(dir, "frames.jsonl"), parseFrame)
	if errors.Is(err, fs.ErrNotExist) {
		return Figures{}, fmt.Errorf("%s has no frames.jsonl; name a folder that talkerd analyze wrote, then the truth", dir)
	}
	if err != nil {
		return Figures{}, err
	}
	foundLines, err := readLines(filepath.Join(dir, "speakers.rttm"), parseRTTM)
	if unlessMissing(err) != nil {
		return Figures{}, err
	}
	var found []Span
	var recording string
	for _, line := range foundLines {
		found, recording = append(found, line.Span), line.recording
	}
	speech, err := spansOf(speechLines, recording)
	if err == nil {
		err = checkLength(truth, speech, frames)
	}
	if err != nil {
		return Figures{}, fmt.Errorf("%s: %w", truthPath, err)
	}
	figures := Score(truth, frames, speech, found)

	archive, err := heatmaps.Open(filepath.Join(dir, heatmaps.FileName))
	if err != nil {
		return figures, unlessMissing(err)
	}
	defer archive.Close()
	figures.Curve, err = Curve(truth, archive.At)
	return figures, err
}

// checkLength refuses truth that is far longer than the recording, as it is in milliseconds or frames.
func checkLength(truth []Truth, speech []Span, frames []fusion.Frame) error {
	const farLonger = 5
	end := 0.0
	for _, row := range truth {
		end = max(end, row.T)
	}
	for _, span := range speech {
		end = max(end, span.End)
	}
	if len(frames) > 0 && end > farLonger*frames[len(frames)-1].T {
		return fmt.Errorf("the truth runs to %g, but the recording lasts %g s; give the truth of this recording, with its times in seconds", end, frames[len(frames)-1].T)
	}
	return nil
}

func readTruth(path string) (truth []Truth, speech []rttmLine, err error) {
	files := []string{path}
	if entries, err := os.ReadDir(path); err == nil {
		files = nil
		for _, entry := range entries {
			if name := strings.ToLower(entry.Name()); name == TruthFile || name == SpeechFile {
				files = append(files, filepath.Join(path, entry.Name()))
			}
		}
	}
	for _, file := range files {
		switch strings.ToLower(filepath.Ext(file)) {
		case ".jsonl":
			truth, err = readLines(file, truthParser())
		case ".rttm":
			speech, err = readLines(file, parseRTTM)
		}
		if unlessMissing(err) != nil {
			return nil, nil, err
		}
	}
	if len(truth) == 0 && len(speech) == 0 {
		return nil, nil, fmt.Errorf("there is no truth at %s; name a .jsonl or .rttm file that is not empty, or a folder with %s or %s", path, TruthFile, SpeechFile)
	}
	return truth, speech, nil
}

func unlessMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// readLines returns the records that parse finds in a file's lines. They are nil only on an error.
func readLines[T any](path string, parse func(line string) (*T, error)) ([]T, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	text, _, err := transform.String(unicode.BOMOverride(transform.Nop), string(data))
	if err != nil || strings.Contains(text, "\x00") {
		return nil, fmt.Errorf("%s is not text, or is UTF-16 without its mark; save it as UTF-8", path)
	}
	records := []T{}
	for i, line := range strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n", "\ufeff", "").Replace(text), "\n") {
		if line = strings.TrimSpace(line); line == "" {
			continue
		}
		record, err := parse(line)
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", path, i+1, err)
		}
		if record != nil {
			records = append(records, *record)
		}
	}
	return records, nil
}
