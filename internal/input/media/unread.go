package media

import (
	"fmt"
	"math"
	"path/filepath"
)

// Slack is by how many seconds the parts of a whole recording may differ in length.
const Slack = 1.5

// Unread is a part of a recording that was not read whole.
type Unread struct {
	// File is the recording's name, and Part is "sound", "video" or, for one of several, as in "sound track 2".
	File string `json:"file"`
	Part string `json:"part"`
	// Read is how many seconds were read, of Length.
	Read   float64 `json:"read"`
	Length float64 `json:"length"`
	Cause  string  `json:"cause"`
}

// Unread describes a part of the file of which only so many seconds were read.
func (f *File) Unread(part string, read, length float64, cause string) Unread {
	tenths := func(seconds float64) float64 { return math.Round(10*seconds) / 10 }
	return Unread{filepath.Base(f.Path), part, tenths(read), tenths(max(read, length)), cause}
}

func (u Unread) String() string {
	if u.Length == u.Read {
		return fmt.Sprintf("%s, %s: only %.1f s were read; %s", u.File, u.Part, u.Read, u.Cause)
	}
	return fmt.Sprintf("%s, %s: only %.1f s of %.1f s were read; %s", u.File, u.Part, u.Read, u.Length, u.Cause)
}
