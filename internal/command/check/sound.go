package check

import (
	"cmp"
	"fmt"
	"slices"

	"talkerd/array"
	"talkerd/config"
	"talkerd/fusion"
	"talkerd/internal/input/source"
)

const (
	// faintDB is the loudest block, relative to full scale, of speech that 16 bits begin to bury.
	faintDB = -65
	// mismatchDB is how far a microphone's noise floor may lie from the others' by where it hangs.
	mismatchDB = 15
)

// sound judges the array, each microphone, and the speech if there was any.
func (s *samples) sound(room *config.Room) []Finding {
	if s.soundErr != nil {
		return []Finding{found(Failed, "array", "%v", s.soundErr)}
	}
	findings := []Finding{found(OK, "array", "%s has the %d channels that the room needs",
		cmp.Or(room.Array.Device, source.Name(room.Array.Source)), room.Sensing.Channels())}

	microphones := room.Sensing.Array.Microphones
	quietest, loudest := make([]float32, len(microphones)), make([]float32, len(microphones))
	for m := range microphones {
		var levels []float32
		for _, block := range s.levels {
			levels = append(levels, block[m])
		}
		slices.Sort(levels)
		quietest[m], loudest[m] = levels[len(levels)/10], levels[len(levels)-1]
	}
	usual := slices.Sorted(slices.Values(quietest))[len(quietest)/2]
	for m, microphone := range microphones {
		finding := found(OK, fmt.Sprint("channel ", microphone.Channel), "%.0f to %.0f dBFS", quietest[m], loudest[m])
		switch i := slices.IndexFunc(s.faults, func(f array.Fault) bool { return f.Channel == microphone.Channel }); {
		case i >= 0:
			fault := s.faults[i]
			if finding = found(Failed, finding.Part, "%s; %s", fault.Condition.Symptom(), fault.Remedy()); fault.Condition == array.Reversed {
				finding.Verdict = Warning
			}
		case max(quietest[m]-usual, usual-quietest[m]) > mismatchDB:
			finding = found(Warning, finding.Part, "%s, which is %+.0f dB from the others; give every microphone the same gain", finding.Text, quietest[m]-usual)
		}
		findings = append(findings, finding)
	}
	if fault := (array.Fault{Channel: room.Sensing.Reference, Condition: array.Miswired}); slices.Contains(s.faults, fault) {
		findings = append(findings, found(Failed, fmt.Sprint("channel ", fault.Channel), "%s; %s", fault.Condition.Symptom(), fault.Remedy()))
	}
	return append(findings, s.talker(slices.Max(loudest)))
}

func (s *samples) talker(loudest float32) Finding {
	if s.speech == 0 {
		return found(Warning, "speech", "none was heard in the room's area, so a noisy or reversed microphone may have passed; "+
			"check again while someone talks there or, if someone did, run `talkerd calibrate`")
	}
	text := fmt.Sprintf("%.1f s was heard", float64(s.speech)*fusion.FramePeriod)
	switch frame := s.spoken; {
	case frame.X.Known:
		text += fmt.Sprintf(", last at (%.1f, %.1f); if the talker was elsewhere, run `talkerd calibrate`", frame.X.Value, frame.Y.Value)
	case frame.Azimuth.Known:
		text += fmt.Sprintf(", last at an azimuth of %.0f degrees; if the talker was elsewhere, run `talkerd calibrate`", frame.Azimuth.Value)
	}
	if loudest < faintDB {
		return found(Warning, "speech", "%s\nIt is very faint; turn the gain up", text)
	}
	return Finding{OK, "speech", text}
}
