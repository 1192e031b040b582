package array

import (
	"math"
	"slices"

	"talkerd/internal/dsp/vec"
)

const (
	// deadDB and noisyDB are how far below and above the other microphones one
	// must be for that alone to condemn it: more than gain or nearness explains.
	deadDB, noisyDB = 30.0, 25.0
	// swingDB is how far the room's level must move from one block to the next for a microphone to be expected to follow.
	swingDB = 4.0
	// following is the least share of the room's swings that a working microphone makes, even beside a fan.
	following = 0.15
	// averaging is the weight of a block in the average of following.
	averaging = 0.1
	// A block is clipped if it reaches fullScale, or if its crest factor is below
	// flatCrest and below flatShare of the other microphones'.
	fullScale, flatCrest, flatShare = 0.99, 2.2, 0.6
	// verdict is how many blocks of evidence name a fault, and patience how many it can pile up.
	verdict, patience = 5.0, 15.0
	// clipForgiveness is the evidence of clipping that a clean block takes away.
	// It is small, because only loud blocks clip.
	clipForgiveness = 0.1
	// silenceDB is the level of a block of zeros, relative to full scale.
	silenceDB = -200.0
)

// suspicion piles up evidence of one fault, and holds its verdict until that is all gone.
type suspicion struct {
	evidence float64
	holds    bool
}

func (s *suspicion) add(evidence float64) {
	s.evidence = min(max(s.evidence+evidence, 0), patience)
	s.holds = s.evidence >= verdict || s.holds && s.evidence > 0
}

func (s *suspicion) vote(guilty bool, forgiveness float64) {
	if guilty {
		s.add(1)
	} else {
		s.add(-forgiveness)
	}
}

// vitals is what is known of one microphone.
type vitals struct {
	// level is the latest block's and swing its change from the one before, in dB; crest is the block's peak over its root mean square.
	level, swing, crest, peak float64
	// follows is the average share of the room's swings in level that this one makes.
	follows float64
	// lively says that it has swung since it was last deaf, as steady hiss never does.
	lively bool
	signal
	// muted is the suspicion of a channel that gives digital silence, and dead of one that gives too little.
	muted, dead, clipping, noisy, reversed, duplicate suspicion
}

func (v *vitals) deaf() bool { return v.follows < following }

func (v *vitals) condition() Condition {
	switch {
	case v.muted.holds, v.dead.holds:
		return Dead
	case v.duplicate.holds:
		return Duplicate
	case v.clipping.holds:
		return Clipping
	case v.noisy.holds:
		return Noisy
	case v.reversed.holds:
		return Reversed
	default:
		return ""
	}
}

// Health finds the channels that do not work, by comparing each with the rest and by what each carries.
type Health struct {
	geometry *Geometry
	vitals   []vitals
	polarity []float32
	faults   []Fault
	sorted   []float64
	centred  []float32
	// reference is nil until Overhear is called.
	reference *reference
}

// NewHealth returns a Health that suspects no microphone of g.
func NewHealth(g *Geometry) *Health {
	h := &Health{geometry: g, vitals: make([]vitals, len(g.Microphones)), polarity: make([]float32, len(g.Microphones))}
	for m := range h.vitals {
		h.vitals[m] = vitals{level: silenceDB, follows: 1, signal: signal{proven: silenceDB}}
		h.polarity[m] = 1
	}
	return h
}

// Listen takes in 0.1 s of each microphone's samples, with full scale at 1.
func (h *Health) Listen(samples [][]float32) {
	sounding := 0
	for m := range h.vitals {
		if h.measure(&h.vitals[m], samples[m]); h.vitals[m].level > silenceDB {
			sounding++
		}
	}
	h.findCopies()
	level := h.median(func(v *vitals) float64 { return v.level })
	crest := h.median(func(v *vitals) float64 { return v.crest })
	swing := h.swing()
	if h.reference != nil && math.Abs(swing) > swingDB {
		h.reference.sounded = true
	}
	for m := range h.vitals {
		v := &h.vitals[m]
		// Dropouts and noise gates give digital silence too, which says nothing of any other fault.
		if v.level == silenceDB {
			v.muted.add(v.silence(sounding > 0))
			continue
		}
		v.muted = suspicion{}
		if math.Abs(swing) > swingDB && v.swing != 0 {
			v.follows += averaging * (min(max(v.swing/swing, -1), 1) - v.follows)
		}
		if v.deaf() {
			v.lively = false
		} else if !v.lively && math.Abs(v.swing) > swingDB {
			v.lively, v.noisy = true, suspicion{}
		}
		v.dead.vote(v.level < level-deadDB || v.deaf() && v.level < level-swingDB && !v.noisy.holds, 1)
		v.noisy.vote(v.level > level+noisyDB && !v.lively || v.deaf() && (v.level > level || v.noisy.holds) && !v.dead.holds, 1)
		v.clipping.vote(v.peak >= fullScale || v.crest < min(flatCrest, flatShare*crest), clipForgiveness)
	}
	h.conclude()
}

// swing returns the room's: the second widest, so that neither one microphone that crackles nor many that are deaf decide it.
func (h *Health) swing() float64 {
	var widest, second float64
	for m := range h.vitals {
		if swing := h.vitals[m].swing; math.Abs(swing) > math.Abs(widest) {
			widest, second = swing, widest
		} else if math.Abs(swing) > math.Abs(second) {
			second = swing
		}
	}
	if len(h.vitals) == 2 {
		return widest
	}
	return second
}

func (h *Health) measure(v *vitals, samples []float32) {
	n := float32(len(samples))
	h.centred = slices.Grow(h.centred[:0], len(samples))[:len(samples)]
	vec.Affine(h.centred, samples, 1, -vec.Sum(samples)/n)
	power := float64(vec.Dot(h.centred, h.centred) / n)
	v.peak = float64(vec.MaxAbs(samples))
	before := v.level
	v.level, v.crest = silenceDB, 0
	// What is left of a constant is rounding, about a millionth of it.
	if power > 1e-11*v.peak*v.peak {
		v.level, v.crest = max(10*math.Log10(power), silenceDB), float64(vec.MaxAbs(h.centred))/math.Sqrt(power)
	}
	v.swing = v.level - before
	if v.level > silenceDB {
		v.hear(h.centred, v.level, v.muted.evidence > 0)
	}
	if min(before, v.level) == silenceDB {
		v.swing = 0
	}
}

// median returns that of a value over the microphones that give a signal and follow the room; of two in the middle, their mean.
func (h *Health) median(value func(*vitals) float64) float64 {
	h.sorted = h.sorted[:0]
	for m := range h.vitals {
		if v := &h.vitals[m]; v.level > silenceDB && !v.deaf() {
			h.sorted = append(h.sorted, value(v))
		}
	}
	n := len(h.sorted)
	if n == 0 {
		return 0
	}
	slices.Sort(h.sorted)
	return (h.sorted[(n-1)/2] + h.sorted[n/2]) / 2
}

// Agree takes in, for each microphone as Polarity corrected it, how well it
// agreed in sign with the others in a frame of speech: from 1, the same, through
// 0, no telling, to -1, opposite. Only the worst is suspected, since its partners disagree too.
func (h *Health) Agree(agreement []float64) {
	worst := slices.Index(agreement, slices.Min(agreement))
	for m := range h.vitals {
		if h.polarity[m] != 0 && (m == worst || agreement[m] > 0) {
			h.vitals[m].reversed.add(-2 * agreement[m] * float64(h.polarity[m]))
		}
	}
	h.conclude()
}

// conclude lists the faults and sets the polarities. Clipped microphones are still used if they are
// most of those that work: then the gain is at fault. Of copies, one is used if nothing else works.
func (h *Health) conclude() {
	clipping, working, lifeless := 0, 0, true
	for m := range h.vitals {
		v := &h.vitals[m]
		condition := v.condition()
		if condition == Clipping {
			clipping++
		}
		if condition != Dead && condition != Noisy && condition != Duplicate {
			working++
		}
		lifeless = lifeless && (v.muted.holds || v.lifeless() != "")
	}
	h.faults = h.faults[:0]
	for m := range h.vitals {
		v := &h.vitals[m]
		condition := v.condition()
		switch {
		case condition == Duplicate && working == 0:
			h.polarity[m], working = 1, 1
		case condition == Dead, condition == Duplicate, v.noisy.holds, condition == Clipping && 2*clipping < working && working-clipping >= 3:
			h.polarity[m] = 0
		case v.reversed.holds:
			h.polarity[m] = -1
		default:
			h.polarity[m] = 1
		}
		if lifeless && !v.muted.holds {
			condition = v.lifeless()
		}
		if condition != "" {
			h.faults = append(h.faults, Fault{h.geometry.Microphones[m].Channel, condition})
		}
	}
	if h.reference != nil && h.reference.holds {
		h.faults = append(h.faults, Fault{h.reference.channel, Miswired})
	}
}

// Polarity returns 1 for each microphone that is fit to use, -1 for one that is
// reversed, and 0 for one to leave out. Later calls of Listen and Agree overwrite it.
func (h *Health) Polarity() []float32 { return h.polarity }

// Levels returns the level of each microphone's latest block, in dB relative to full scale.
func (h *Health) Levels() (levels [MaxMicrophones]float32) {
	for m := range h.vitals {
		levels[m] = float32(h.vitals[m].level)
	}
	return levels
}

// Faults returns the channels at fault. Later calls of Listen, Agree and Overhear overwrite them.
func (h *Health) Faults() []Fault { return h.faults }
