package pipeline

import (
	"errors"
	"fmt"
	"slices"

	"talkerd/fusion/people"
	"talkerd/internal/dsp/spectrum"
	"talkerd/internal/speech/embedding"
	"talkerd/segment"
)

const (
	// LeastEnrolment is the least speech, in seconds, that a person is enrolled from.
	LeastEnrolment = 5
	// A second speaker has secondSeconds of the speech, or more.
	secondSeconds = 2.5
)

// Voice is someone who is known by name.
type Voice = people.Enrolled

// Enrol returns the voice in some samples of one channel. It refuses them if they have too little speech, or that of two people.
func Enrol(model embedding.Model, name string, samples []float32) (Voice, error) {
	if seconds := float64(len(samples)) / spectrum.Rate; seconds < LeastEnrolment {
		return Voice{}, fmt.Errorf("it is too short: %.1f s, where %d s of speech are needed and 20 s are best", seconds, LeastEnrolment)
	}
	voice := Voice{Name: name}
	var frames []*segment.Frame
	for tick, share := range embedding.Shares(model, samples) {
		frames = append(frames, &segment.Frame{Tick: tick})
		for _, frame := range frames[len(frames)-share.Blocks:] {
			frame.Voice.Add(share.Voice, 1)
		}
		voice.Voice.Add(share.Voice, float32(share.Blocks))
	}
	switch seconds := voice.Voice.Seconds; {
	case seconds < 1:
		return Voice{}, errors.New("it has no speech")
	case seconds < LeastEnrolment:
		return Voice{}, fmt.Errorf("it is too short: %.1f s of speech, where %d s are needed and 20 s are best", seconds, LeastEnrolment)
	}
	result := segment.Diarize(frames, segment.Options{Scoring: model.Scoring(), Complete: true})
	spoken := make([]float64, len(result.Speakers))
	for i, label := range result.Labels {
		spoken[label] += frames[i].Voice.Seconds
	}
	if slices.Sort(spoken); len(spoken) > 1 && spoken[len(spoken)-2] >= secondSeconds {
		return Voice{}, fmt.Errorf("it has two people: one speaks for %.0f s and another for %.0f s", spoken[len(spoken)-1], spoken[len(spoken)-2])
	}
	return voice, nil
}
