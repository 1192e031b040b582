package scoring

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"talkerd/fusion"
	"talkerd/internal/output/heatmaps"
)

// The files of a folder of truth.
const (
	TruthFile  = "truth.jsonl"
	SpeechFile = "truth.rttm"
)

// maxSeconds is the latest time that a span may reach: over a year.
const maxSeconds = 4e7

// Folder scores what analyze wrote into dir. The truth is a .jsonl file, an
// .rttm file, or a folder that holds TruthFile, SpeechFile or both.
func Folder(dir, truthPath string) (Figures, error) {
	truth, speech, err := readTruth(truthPath)
	if err != nil {
		return Figures{}, err
	}
	frames, err := readLines(filepath.Join(dir, "frames.jsonl"), parseJSON[fusion.Frame])
	if errors.Is(err, fs.ErrNotExist) {
		return Figures{}, fmt.Errorf("%s has no frames.jsonl; name a folder that talkerd analyze wrote, then the truth", dir)
	}
	if err != nil {
		return Figures{}, err
	}
	found, err := readLines(filepath.Join(dir, "speakers.rttm"), parseRTTM)
	if unlessMissing(err) != nil {
		return Figures{}, err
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

func readTruth(path string) (truth []Truth, speech []Span, err error) {
	const remedy = "name a .jsonl or .rttm file, or a folder with " + TruthFile + " or " + SpeechFile
	switch info, _ := os.Stat(path); {
	case info == nil:
	case info.IsDir():
		if truth, err = readLines(filepath.Join(path, TruthFile), parseJSON[Truth]); unlessMissing(err) == nil {
			speech, err = readLines(filepath.Join(path, SpeechFile), parseRTTM)
		}
	case filepath.Ext(path) == ".jsonl":
		truth, err = readLines(path, parseJSON[Truth])
	case filepath.Ext(path) == ".rttm":
		speech, err = readLines(path, parseRTTM)
	}
	if err = unlessMissing(err); err == nil && truth == nil && speech == nil {
		err = fmt.Errorf("there is no truth at %s; %s", path, remedy)
	}
	return truth, speech, err
}

func unlessMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// readLines returns the records that parse finds in a file's lines. They are nil only on an error.
func readLines[T any](path string, parse func(line string) (*T, error)) ([]T, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	records, lines := []T{}, bufio.NewScanner(file)
	for number := 1; lines.Scan(); number++ {
		line := strings.TrimSpace(strings.TrimPrefix(lines.Text(), "\ufeff"))
		if line == "" {
			continue
		}
		record, err := parse(line)
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", path, number, err)
		}
		if record != nil {
			records = append(records, *record)
		}
	}
	if err := lines.Err(); err != nil {
		return nil, fmt.Errorf("%s: %w; it must be text, with one record a line", path, err)
	}
	return records, nil
}

func parseJSON[T any](line string) (*T, error) {
	const remedy = `write each line like {"t":1.2,"speaker":"A","x":2.5,"y":3.1}`
	var record T
	var timed struct{ T *float64 }
	for _, target := range []any{&record, &timed} {
		if err := json.Unmarshal([]byte(line), target); err != nil {
			return nil, fmt.Errorf("%w; %s", err, remedy)
		}
	}
	if timed.T == nil {
		return nil, errors.New("the time t is missing; " + remedy)
	}
	return &record, nil
}

// parseRTTM returns the span of a SPEAKER line, and nil for a line of another type.
func parseRTTM(line string) (*Span, error) {
	const remedy = "write it like SPEAKER name 1 2.03 4.94 <NA> <NA> A <NA> <NA>"
	fields := strings.Fields(line)
	if fields[0] != "SPEAKER" {
		return nil, nil
	}
	if len(fields) < 8 {
		return nil, fmt.Errorf("the line has only %d fields; %s", len(fields), remedy)
	}
	var seconds [2]float64
	for i, field := range fields[3:5] {
		value, err := strconv.ParseFloat(field, 64)
		if inRange := value >= 0 && value <= maxSeconds; err != nil || !inRange {
			return nil, fmt.Errorf("%q is not a time in seconds; %s", field, remedy)
		}
		seconds[i] = value
	}
	return &Span{seconds[0], seconds[0] + seconds[1], fields[7]}, nil
}
