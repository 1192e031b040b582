package fusion

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// Cues is a set of the kinds of evidence that a decision can rest on. In JSON it is a list of names.
type Cues uint8

// The cues.
const (
	// Array is the track from the delays between microphones.
	Array Cues = 1 << iota
	// CCA is the heatmap of motion that correlates with the sound.
	CCA
	// Eigenblob is the part of the picture that moves during a speaker's turns.
	Eigenblob
	// Voice is the sound of a speaker's voice.
	Voice
	// MI is the map of mutual information between the sound and each pixel.
	MI

	// DefaultCues is the evidence of a room that names none.
	DefaultCues = Array | CCA | Eigenblob | Voice
	// VideoCues are the cues that need pictures.
	VideoCues = CCA | Eigenblob | MI
)

var cueNames = []string{"array", "cca", "eigenblob", "voice", "mi"}

// ParseCue returns the cue of that name.
func ParseCue(name string) (Cues, error) {
	i := slices.Index(cueNames, name)
	if i < 0 {
		return 0, fmt.Errorf("%q is no cue; choose from %s", name, strings.Join(cueNames, ", "))
	}
	return 1 << i, nil
}

// Has reports whether c holds any of cues.
func (c Cues) Has(cues Cues) bool { return c&cues != 0 }

// Names lists the cues in c.
func (c Cues) Names() []string {
	names := []string{}
	for i, name := range cueNames {
		if c.Has(1 << i) {
			names = append(names, name)
		}
	}
	return names
}

// MarshalJSON implements json.Marshaler.
func (c Cues) MarshalJSON() ([]byte, error) { return json.Marshal(c.Names()) }

// UnmarshalJSON implements json.Unmarshaler.
func (c *Cues) UnmarshalJSON(data []byte) error {
	var names []string
	if err := json.Unmarshal(data, &names); err != nil {
		return err
	}
	*c = 0
	for _, name := range names {
		cue, err := ParseCue(name)
		if err != nil {
			return err
		}
		*c |= cue
	}
	return nil
}
