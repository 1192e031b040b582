package scoring

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// maxSeconds is the latest time that a span may reach: over a year.
const maxSeconds = 4e7

var (
	// otherLine matches a comment, or one of the format's other types of line.
	otherLine = regexp.MustCompile(`(?i)^(;|#|(SEGMENT|NOSCORE|NO_RT_METADATA|LEXEME|NON-LEX|NON-SPEECH|FILLER|EDIT|IP|SU|CB|A/P|SPKR-INFO)\s)`)
	// afterName matches the confidence and the lookahead time, which follow the speaker's name.
	afterName = regexp.MustCompile(`(?i)( (<NA>|NA|-|-?\d*\.\d+)){1,2}$`)
)

// rttmLine is a SPEAKER line of NIST's Rich Transcription Time Marked format.
type rttmLine struct {
	recording string
	Span
}

// parseRTTM returns nil for a line of another type. A speaker's name may have spaces, as people type it.
func parseRTTM(line string) (*rttmLine, error) {
	const remedy = "write it like SPEAKER meeting 1 2.03 4.94 <NA> <NA> A <NA> <NA>"
	fields := strings.Fields(line)
	switch {
	case otherLine.MatchString(line):
		return nil, nil
	case !strings.EqualFold(fields[0], "SPEAKER"):
		return nil, fmt.Errorf("%.20q is no type of RTTM line; %s, with spaces between the fields", fields[0], remedy)
	case len(fields) < 8:
		return nil, fmt.Errorf("the line has only %d fields; %s", len(fields), remedy)
	}
	if _, err := strconv.ParseFloat(fields[5], 64); err == nil {
		return nil, errors.New("the times are not in the fourth and fifth fields, as when the recording's name has a space; " + remedy)
	}
	var seconds [2]float64
	for i, field := range fields[3:5] {
		value, err := strconv.ParseFloat(field, 64)
		if inRange := value >= 0 && value <= maxSeconds; err != nil || !inRange {
			return nil, fmt.Errorf("%q is not a time in seconds; %s", field, remedy)
		}
		seconds[i] = value
	}
	if strings.EqualFold(fields[7], "<NA>") {
		return nil, errors.New("the eighth field names no speaker; " + remedy)
	}
	name := afterName.ReplaceAllString(strings.Join(fields[7:], " "), "")
	return &rttmLine{fields[1], Span{seconds[0], seconds[0] + seconds[1], name}}, nil
}

// spansOf returns the spans of an RTTM file's one recording or, if it has several, of the named one. Nil lines give nil.
func spansOf(lines []rttmLine, recording string) ([]Span, error) {
	if lines == nil {
		return nil, nil
	}
	all := map[string][]Span{}
	for _, line := range lines {
		all[line.recording] = append(all[line.recording], line.Span)
	}
	switch {
	case len(all) == 0:
		return []Span{}, nil
	case len(all) == 1:
		return all[lines[0].recording], nil
	case all[recording] != nil:
		return all[recording], nil
	}
	names := slices.Sorted(maps.Keys(all))
	return nil, fmt.Errorf("the truth has %d recordings, such as %.40q and %.40q, and none is called %q as in speakers.rttm; keep only the lines of this one",
		len(names), names[0], names[1], recording)
}
