package scoring

import (
	"cmp"
	"math"
	"slices"

	"talkerd/floor"
	"talkerd/fusion"
)

const (
	graceFrames = 5 // left unscored after each change in the truth

	goodMetres, goodDegrees = 0.3, 10

	// What a median is given as when most frames have no answer.
	neverSeconds, noAnswer = 99, 999
)

// frameNumber returns the number of the frame that ends at t.
func frameNumber(t float64) int { return int(math.RoundToEven(t * (1 / fusion.FramePeriod))) }

// scored returns the settled truth in which at most one person talks.
func scored(truth []Truth) []Truth {
	return slices.DeleteFunc(settled(truth), func(row Truth) bool { return len(row.Others) > 0 })
}

// settled returns the truth less the grace after each change of speaker, and after others start or stop.
func settled(truth []Truth) []Truth {
	var kept []Truth
	var speaker Label
	grace := 0
	for i, row := range truth {
		if row.Speaker != speaker || i > 0 && (len(row.Others) > 0) != (len(truth[i-1].Others) > 0) {
			speaker, grace = row.Speaker, graceFrames
		}
		if grace--; grace < 0 {
			kept = append(kept, row)
		}
	}
	return kept
}

// said holds the frames that claim speech, by number.
type said map[int]fusion.Frame

func (s said) at(t float64) fusion.Frame { return s[frameNumber(t)] }

// label returns who was said to speak at t, or "".
func (s said) label(t float64) string {
	if frame := s.at(t); frame.Speaking {
		return cmp.Or(frame.Speaker, "unnamed")
	}
	return ""
}

func (f *Figures) live(truth []Truth, frames []fusion.Frame) {
	claims, found, actual := said{}, map[string]bool{}, map[Label]bool{}
	for _, frame := range frames {
		if frame.Speaking {
			claims[frameNumber(frame.T)], found[frame.Speaker] = frame, true
		}
	}
	for _, row := range truth {
		actual[row.Speaker] = true
	}
	delete(found, "")
	delete(actual, "")
	f.SpeakersTrue, f.SpeakersLive = figure(float64(len(actual))), figure(float64(len(found)))
	f.ExtraIDs = figure(float64(len(found) - len(actual)))

	rows, together := scored(truth), confusion{}
	var falsely, missed sample
	for _, row := range rows {
		together[match{string(row.Speaker), claims.label(row.T)}]++
		if speaking := claims.at(row.T).Speaking; row.Speaker == "" {
			falsely.count(speaking)
		} else {
			missed.count(!speaking)
		}
	}
	names := together.names()
	f.LiveDER, f.FalseSpeech, f.MissedSpeech = together.errorRate(names), falsely.mean(), missed.mean()
	f.SwitchSeconds = switchDelays(truth, claims, names).median(neverSeconds)
	f.places(rows, claims)
	f.together(truth, claims)
}

// switchDelays returns, for each turn of another speaker than the last, how long their id took to appear.
func switchDelays(truth []Truth, claims said, names map[string]string) sample {
	var delays sample
	var last Label
	for start, row := range truth {
		if row.Speaker != "" && last != "" && row.Speaker != last {
			delay := math.Inf(1)
			for k := start; k < len(truth) && truth[k].Speaker == row.Speaker; k++ {
				if names[claims.label(truth[k].T)] == string(row.Speaker) {
					// The turn began, on average, half a frame before its first row.
					delay = fusion.FramePeriod * (float64(k-start) + 0.5)
					break
				}
			}
			delays.add(delay)
		}
		last = cmp.Or(row.Speaker, last)
	}
	return delays
}

// places sets the figures of position, bearing and box.
func (f *Figures) places(rows []Truth, claims said) {
	miss := func(answered bool, size float64) float64 {
		if answered {
			return size
		}
		return math.Inf(1)
	}
	var metres, degrees, hits, overlaps sample
	for _, row := range rows {
		frame := claims.at(row.T)
		if row.X.Known {
			metres.add(miss(frame.X.Known, math.Hypot(frame.X.Value-row.X.Value, frame.Y.Value-row.Y.Value)))
		}
		if row.Azimuth.Known {
			degrees.add(miss(frame.Azimuth.Known, math.Abs(floor.Turn(row.Azimuth.Value, frame.Azimuth.Value))))
		}
		if row.Box.Area() > 0 {
			hits.count(row.Box.Intersect(frame.Box).Area() > hitPrecision*frame.Box.Area())
			overlaps.add(row.Box.IoU(frame.Box))
		}
	}
	f.PositionMetres, f.PositionOK = metres.median(noAnswer), metres.within(goodMetres)
	f.AzimuthDegrees, f.AzimuthOK = degrees.median(noAnswer), degrees.within(goodDegrees)
	f.HitRatio, f.BoxIoU = hits.mean(), overlaps.mean()
}
