package segment

import (
	"math/rand/v2"

	"gonum.org/v1/gonum/spatial/r2"

	"talkerd/internal/speech"
	"talkerd/segment/blob"
	"talkerd/segment/place"
)

// talker is someone made of numbers: a mean of the MFCCs, a seat, and a patch of the picture.
type talker struct {
	timbre [speech.Coefficients]float32
	seat   int
	snr    float32
}

// meeting plays talkers to a Diarizer, and runs its reviews on time.
type meeting struct {
	*Diarizer
	rng     *rand.Rand
	talkers []talker

	review *Review
	wait   int
	motion blob.Motion
	// said holds each frame's speaker, and merged the merges so far.
	said   []int
	merged []Merge
}

func newMeeting(options Options, people int) *meeting {
	m := &meeting{Diarizer: New(options), rng: rand.New(rand.NewPCG(1, 2)), talkers: make([]talker, people)}
	for i := range m.talkers {
		m.talkers[i].seat, m.talkers[i].snr = i, 30
		for d := range m.talkers[i].timbre {
			m.talkers[i].timbre[d] = 0.5 * float32(m.rng.NormFloat64())
		}
	}
	return m
}

// observe returns a frame of a talker's.
func (m *meeting) observe(who int) Observation {
	t := &m.talkers[who]
	in := Observation{Speaking: true, Fresh: true}
	for h := range in.Hops {
		in.Hops[h].Speech, in.Hops[h].SNR = true, t.snr
		for d, mean := range t.timbre {
			in.Hops[h].MFCC[d] = mean + float32(m.rng.NormFloat64())
		}
	}
	if m.options.Place {
		at := r2.Vec{X: 0.9*float64(t.seat%5) + 0.03*m.rng.NormFloat64(), Y: 0.9 * float64(t.seat/5)}
		in.Place = place.Fix{Known: true, Located: true, Track: 1 + t.seat, T: float64(m.tick) / framesPerSecond, At: at, Sigma: 0.05}
	}
	if m.options.Blobs {
		m.motion, in.Motion = blob.Motion{}, &m.motion
		for cell := range 20 {
			m.motion[(10+cell/4)*blob.Width+8*t.seat+cell%4] = uint8(m.rng.IntN(200))
		}
	}
	return in
}

func (m *meeting) step(in Observation) Decision {
	if m.wait--; m.review != nil && m.wait <= 0 {
		m.Apply(m.review)
		m.review = nil
	}
	decision := m.Step(&in)
	if review := m.StartReview(); review != nil {
		review.Run()
		m.review, m.wait = review, review.Delay
	}
	m.said, m.merged = append(m.said, decision.Speaker), append(m.merged, decision.Merges...)
	return decision
}

func (m *meeting) pause(seconds int) {
	for range seconds * framesPerSecond {
		m.step(Observation{})
	}
}

// turn has someone talk after a second of silence, and returns the last decision.
func (m *meeting) turn(who, seconds int) (last Decision) {
	m.pause(1)
	for range seconds * framesPerSecond {
		last = m.step(m.observe(who))
	}
	return last
}

// round gives everyone a turn, and returns the id with which each ended it.
func (m *meeting) round(seconds int) (ids []int) {
	for who := range m.talkers {
		ids = append(ids, m.turn(who, seconds).Speaker)
	}
	return ids
}
