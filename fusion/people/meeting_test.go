package people

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/spatial/r2"

	"talkerd/internal/speech"
	"talkerd/internal/speech/embedding"
	"talkerd/segment"
	"talkerd/segment/blob"
	"talkerd/segment/place"
)

const size, framesPerSecond = 64, 10

// calibration is true of the talkers' voices.
var calibration = embedding.Calibration{Size: size, HalfSeconds: 0.5, Same: 0.97, SameSpread: 0.05, DifferentSpread: 0.15, Noise: 1.0 / size}

// talker is someone made of numbers: an embedding, a timbre, a seat, and a patch of the picture.
type talker struct {
	voice  [size]float32
	timbre [speech.Coefficients]float32
	seat   int
}

// sensors say what a meeting's room has besides the table's options.
type sensors struct {
	blobs bool
	// figures has a calibrated camera follow everyone. With fidget, the first of them always seems to be the speaker.
	figures, fidget bool
}

// meeting plays talkers to a Table, and runs its reclustering on time.
type meeting struct {
	*Table
	sensors
	rng     *rand.Rand
	talkers []talker

	job    *Reclustering
	wait   int
	hops   speech.Block
	motion blob.Motion
	// said holds each frame's speaker, and merged the merges so far.
	said   []int
	merged []Merge
}

func newMeeting(options Options, room sensors, people int) *meeting {
	options.Scoring, options.Offline = embedding.Scoring{Room: calibration, Enrolled: calibration}, true
	m := &meeting{Table: New(options), sensors: room, rng: rand.New(rand.NewPCG(1, 2))}
	m.invite(people)
	return m
}

// invite puts new people in the first seats.
func (m *meeting) invite(people int) {
	m.talkers = make([]talker, people)
	for i := range m.talkers {
		t := &m.talkers[i]
		t.seat = i
		for d := range t.voice {
			t.voice[d] = float32(m.rng.NormFloat64())
		}
		for d := range t.timbre {
			t.timbre[d] = float32(m.rng.NormFloat64())
		}
	}
}

// speech returns the embedding of so many seconds of a talker.
func (m *meeting) speech(who int, seconds float64) embedding.Voice {
	voice := embedding.Voice{Sum: make([]float32, size), Seconds: seconds}
	for d, mean := range m.talkers[who].voice {
		voice.Sum[d] = mean*float32(seconds) + float32(m.rng.NormFloat64()*math.Sqrt(seconds*calibration.HalfSeconds))
	}
	return voice
}

func (m *meeting) fix(who int) place.Fix {
	seat := m.talkers[who].seat
	at := r2.Vec{X: 0.9*float64(seat%5) + 0.03*m.rng.NormFloat64(), Y: 0.9 * float64(seat/5)}
	return place.Fix{Known: true, Located: true, Track: 1 + seat, At: at, Sigma: 0.05}
}

// observe returns a frame of a talker's, or of silence if who is negative.
func (m *meeting) observe(who int) Observation {
	in := Observation{Hops: &m.hops}
	for i := range m.talkers {
		if llr := float32(m.rng.NormFloat64()/4 - 0.2); m.figures {
			if i == who && !m.fidget || i == 0 && m.fidget {
				llr += 0.4
			}
			in.Figures = append(in.Figures, Figure{segment.Figure{ID: int32(1 + i), LLR: llr}, m.fix(i)})
		}
	}
	if who < 0 {
		return in
	}
	in.Speaking, in.Fresh = true, true
	for h := range m.hops {
		m.hops[h].Speech = true
		for d, mean := range m.talkers[who].timbre {
			m.hops[h].MFCC[d] = mean + float32(m.rng.NormFloat64())
		}
	}
	if m.options.Voiced {
		in.Voice = embedding.Share{Voice: m.speech(who, segment.FrameSeconds), Blocks: 1}
	}
	if m.options.Placed {
		in.Place = m.fix(who)
	}
	if m.blobs {
		m.motion, in.Motion = blob.Motion{}, &m.motion
		for cell := range 20 {
			m.motion[(10+cell/4)*blob.Width+8*m.talkers[who].seat+cell%4] = uint8(m.rng.IntN(200))
		}
	}
	return in
}

func (m *meeting) step(in Observation) *Decision {
	if m.wait--; m.job != nil && m.wait <= 0 {
		m.Apply(m.job)
		m.job = nil
	}
	decision := m.Step(&in)
	if job := m.StartReclustering(); job != nil {
		job.Run()
		m.job, m.wait = job, job.Delay
	}
	m.said, m.merged = append(m.said, decision.Speaker), append(m.merged, decision.Merges...)
	return decision
}

// talk has someone talk at once, or nobody if who is negative, and returns the last decision.
func (m *meeting) talk(who, seconds int) (last Decision) {
	for range seconds * framesPerSecond {
		last = *m.step(m.observe(who))
	}
	return last
}

// turn is talk after a second of silence.
func (m *meeting) turn(who, seconds int) Decision {
	m.talk(-1, 1)
	return m.talk(who, seconds)
}

// round gives everyone a turn, and returns the id with which each ended it.
func (m *meeting) round(seconds int) (ids []int) {
	for who := range m.talkers {
		ids = append(ids, m.turn(who, seconds).Speaker)
	}
	return ids
}
