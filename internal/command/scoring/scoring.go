// Package scoring measures what talkerd said against what is known to be true.
// Frames, spans and heatmaps go in with their truth, and figures come out: the
// diarization error and the hit ratio of the two papers, the errors of position
// and bearing, and the precision-recall and hit-ratio curves.
package scoring

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"talkerd/fusion"
)

// Span is a stretch of one speaker's speech, in seconds.
type Span struct {
	Start, End float64
	Speaker    string
}

// Figures holds every measure for which there is truth. Shares are in percent,
// and saying nothing counts as wrong.
type Figures struct {
	// LiveDER is missed, false and misattributed time over speech time, with the ids given live.
	LiveDER fusion.Measure `json:"live_der,omitzero"`
	// FalseSpeech is the share of silence called speech, and MissedSpeech that of speech called silence.
	FalseSpeech  fusion.Measure `json:"false_speech,omitzero"`
	MissedSpeech fusion.Measure `json:"missed_speech,omitzero"`
	// SpeakersTrue and SpeakersLive count the speakers in the truth and in the frames.
	SpeakersTrue fusion.Measure `json:"speakers_true,omitzero"`
	SpeakersLive fusion.Measure `json:"speakers_live,omitzero"`
	// ExtraIDs is how many more ids were given live than there are speakers.
	ExtraIDs fusion.Measure `json:"extra_ids,omitzero"`
	// TogetherOK is the share of the time that several talk at once in which each is placed.
	// PhantomOthers is the share of one person's speech in which others are claimed.
	TogetherOK    fusion.Measure `json:"together_ok,omitzero"`
	PhantomOthers fusion.Measure `json:"phantom_others,omitzero"`
	// SwitchSeconds is the median time from a new speaker's start to the first frame with their id.
	SwitchSeconds fusion.Measure `json:"switch_s,omitzero"`
	// PositionMetres is the median error, and PositionOK the share of speech located within 0.3 m.
	PositionMetres fusion.Measure `json:"position_m,omitzero"`
	PositionOK     fusion.Measure `json:"position_ok,omitzero"`
	// AzimuthDegrees is the median error, and AzimuthOK the share of speech within 10 degrees.
	AzimuthDegrees fusion.Measure `json:"azimuth_deg,omitzero"`
	AzimuthOK      fusion.Measure `json:"azimuth_ok,omitzero"`
	// HitRatio is the share of speech with over half of the box on the talker, and BoxIoU the mean intersection over union.
	HitRatio fusion.Measure `json:"hit_ratio,omitzero"`
	BoxIoU   fusion.Measure `json:"box_iou,omitzero"`
	// FinalDER is the diarization error with hindsight, OverlapDER the same with overlaps scored, and SpeakersFinal the number of speakers then.
	FinalDER      fusion.Measure `json:"final_der,omitzero"`
	OverlapDER    fusion.Measure `json:"overlap_der,omitzero"`
	SpeakersFinal fusion.Measure `json:"speakers_final,omitzero"`
	// Curve holds the heatmaps' precision, recall and hit ratio at each threshold.
	Curve []Point `json:"curve,omitempty"`
}

// Score measures frames against the truth of each moment, and the spans found
// with hindsight against all true speech. A nil truth or speech leaves its figures out.
func Score(truth []Truth, frames []fusion.Frame, speech, found []Span) Figures {
	var figures Figures
	if truth != nil {
		figures.live(truth, frames)
	}
	if speech != nil {
		figures.final(speech, found)
	}
	return figures
}

func round(value float64) float64 { return math.Round(value*1000) / 1000 }

func figure(value float64) fusion.Measure { return fusion.Measured(round(value)) }

// A sample holds one value a frame. An empty one gives no figure.
type sample []float64

func (s *sample) add(value float64) { *s = append(*s, value) }

// count adds 100 for yes and 0 for no, so that the mean is a share in percent.
func (s *sample) count(yes bool) {
	if yes {
		s.add(100)
	} else {
		s.add(0)
	}
}

func (s sample) mean() fusion.Measure {
	if len(s) == 0 {
		return fusion.Measure{}
	}
	return figure(stat.Mean(s, nil))
}

// median returns the median, or ceiling if that is less, as it is when most values are infinite.
func (s sample) median(ceiling float64) fusion.Measure {
	if len(s) == 0 {
		return fusion.Measure{}
	}
	sorted := slices.Sorted(slices.Values(s))
	return figure(min((sorted[(len(s)-1)/2]+sorted[len(s)/2])/2, ceiling))
}

// within returns the share of values that are at most limit.
func (s sample) within(limit float64) fusion.Measure {
	var good sample
	for _, value := range s {
		good.count(value <= limit)
	}
	return good.mean()
}
