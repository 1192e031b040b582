package scoring

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"talkerd/fusion"
	"talkerd/picture"
)

// Truth says who holds the floor at one moment, and as much as is known of where.
type Truth struct {
	T       float64        `json:"t"`
	Speaker Label          `json:"speaker"`
	X       fusion.Measure `json:"x,omitzero"`
	Y       fusion.Measure `json:"y,omitzero"`
	Azimuth fusion.Measure `json:"azimuth,omitzero"`
	Box     picture.Box    `json:"box,omitzero"`
	// Others talk at the same time.
	Others []Other `json:"others,omitempty"`
}

// Other is someone who talks while another holds the floor.
type Other struct {
	Speaker Label          `json:"speaker"`
	X       fusion.Measure `json:"x,omitzero"`
	Y       fusion.Measure `json:"y,omitzero"`
	Azimuth fusion.Measure `json:"azimuth,omitzero"`
}

// Label names a speaker. It is empty for silence, which is null in JSON.
type Label string

// MarshalJSON implements json.Marshaler.
func (l Label) MarshalJSON() ([]byte, error) {
	if l == "" {
		return []byte("null"), nil
	}
	return json.Marshal(string(l))
}

const jsonRemedy = `write each line like {"t":1.2,"speaker":"A","x":2.5,"y":3.1}`

func parseFrame(line string) (*fusion.Frame, error) {
	frame := &fusion.Frame{}
	return frame, json.Unmarshal([]byte(line), frame)
}

// truthParser returns a parser of one file's lines, which refuses what would be scored wrongly.
func truthParser() func(line string) (*Truth, error) {
	last := math.Inf(-1)
	return func(line string) (*Truth, error) {
		var row Truth
		var fields map[string]json.RawMessage
		for _, target := range []any{&fields, &row} {
			if err := json.Unmarshal([]byte(line), target); err != nil {
				return nil, fmt.Errorf("the line is not one JSON object of truth (%w); %s", err, jsonRemedy)
			}
		}
		keys := slices.Sorted(maps.Keys(fields))
		has := func(wanted string) bool {
			return slices.ContainsFunc(keys, func(key string) bool { return strings.EqualFold(key, wanted) })
		}
		switch {
		case !has("t"):
			return nil, errors.New("the time t is missing; " + jsonRemedy)
		case !has("speaker") && len(keys) > 1:
			return nil, fmt.Errorf("the key speaker is not among %.20q; %s, with null for silence", keys, jsonRemedy)
		case row.X.Known != row.Y.Known:
			return nil, errors.New("only one of x and y is given; " + jsonRemedy)
		case slices.Max(row.Box[:]) > 2 || row.Box[2] < row.Box[0] || row.Box[3] < row.Box[1]:
			return nil, fmt.Errorf("the box is %v; give its left, top, right and bottom as fractions of the picture", row.Box)
		case !math.IsInf(last, 0) && frameNumber(row.T) <= frameNumber(last):
			return nil, fmt.Errorf("t is %g after %g; give one recording, in order, with a line for each 0.1 s", row.T, last)
		}
		last = row.T
		return &row, nil
	}
}
