package calibrate

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"talkerd/array/resect"
	"talkerd/fusion"
	"talkerd/tdoa"
)

// In seconds.
const (
	// A silence of breath may part the speech at one spot from that at the next, and one of pause does.
	breath, pause = 1, 2
	// Speech shorter than a remark is a stray sound, and a spot needs leastSpeech.
	remark, leastSpeech = 0.6, 1.5
	// enoughSpeech is what a live talker is asked for.
	enoughSpeech = 5
)

// mostTakes bounds what is kept of a recording that is no walk from spot to spot.
const mostTakes = 4 * resect.MaxSpots

// take is the speech at one spot.
type take struct {
	sum *tdoa.Correlation
	// from and to are its first and last moments, and speech how much of that time was spoken, in seconds.
	from, to, speech float64
}

func (k *take) add(t float64, heard *tdoa.Correlation) {
	if k.sum == nil {
		k.sum, k.from = tdoa.NewCorrelation(heard.Pairs), t-fusion.FramePeriod
	}
	k.sum.Blend(heard, 1)
	k.to, k.speech = t, k.speech+fusion.FramePeriod
}

func (k *take) join(later take) {
	k.sum.Blend(later.sum, 1)
	k.to, k.speech = later.to, k.speech+later.speech
}

// measure returns what the take says of the paths from its spot.
func (k *take) measure(spot Spot) (resect.Spot, error) {
	if k.speech < leastSpeech {
		return resect.Spot{}, fmt.Errorf("only %.1f s of speech was heard; speak for %d s at each spot", k.speech, enoughSpeech)
	}
	var paths []resect.Paths
	heard := 0
	for m, peaks := range k.sum.Arrivals() {
		paths, heard = append(paths, nil), heard+min(len(peaks), 1)
		for _, peak := range peaks {
			paths[m] = append(paths[m], resect.Path{Length: peak.Delay * tdoa.MetresPerSample, Strength: peak.Height / peaks[0].Height})
		}
	}
	if heard < 2 || 2*heard < len(paths) {
		return resect.Spot{}, fmt.Errorf("only %d of the %d microphones heard a clear path; stand still, speak up and for longer, and try them with `talkerd check`", heard, len(paths))
	}
	return resect.Spot{Mouth: spot.Mouth, Paths: paths}, nil
}

// A director shares the speech out among the spots.
type director interface {
	// hear takes in the frame that ends at t, which is nil without speech, and reports whether more are wanted.
	hear(t float64, heard *tdoa.Correlation) bool
	// takes returns one for each spot.
	takes() ([]take, error)
}

// byTimes directs a recording in which each spot's times are given.
type byTimes struct {
	spots []Spot
	made  []take
}

func (d *byTimes) hear(t float64, heard *tdoa.Correlation) bool {
	for i, spot := range d.spots {
		if heard != nil && spot.From < t && t <= spot.To {
			d.made[i].add(t, heard)
		}
	}
	return slices.ContainsFunc(d.spots, func(s Spot) bool { return t < s.To })
}

func (d *byTimes) takes() ([]take, error) { return d.made, nil }

// byPauses directs a recording in which the longest silences part the spots.
type byPauses struct {
	spots []Spot
	made  []take
	open  take
}

func (d *byPauses) hear(t float64, heard *tdoa.Correlation) bool {
	if heard != nil {
		d.open.add(t, heard)
	} else if t > d.open.to+breath {
		d.cut()
	}
	return len(d.made) < mostTakes
}

func (d *byPauses) cut() {
	if d.open.speech >= remark {
		d.made = append(d.made, d.open)
	}
	d.open = take{}
}

func (d *byPauses) takes() ([]take, error) {
	for d.cut(); len(d.made) > len(d.spots); {
		gaps := make([]float64, len(d.made)-1)
		for i := range gaps {
			gaps[i] = d.made[i+1].from - d.made[i].to
		}
		i := slices.Index(gaps, slices.Min(gaps))
		if gaps[i] > pause {
			d.made = slices.DeleteFunc(d.made, func(k take) bool { return k.speech < leastSpeech })
			break
		}
		d.made[i].join(d.made[i+1])
		d.made = slices.Delete(d.made, i+1, i+2)
	}
	if len(d.made) == len(d.spots) {
		return d.made, nil
	}
	found := "no speech"
	if len(d.made) > 0 {
		var spans []string
		for _, k := range d.made {
			spans = append(spans, fmt.Sprintf("%.0f-%.0f", math.Floor(k.from), math.Ceil(k.to)))
		}
		found = "speech at " + strings.Join(spans, ", ") + " s"
	}
	return nil, fmt.Errorf("there are %d spots, but the recording has %s; be silent for 3 s between spots and nowhere else, or give each its seconds, like --spot=1.5,2@3-9",
		len(d.spots), found)
}
