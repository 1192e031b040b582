package ekf

import "math"

const (
	// In each frame a silent source starts, and a sounding one stops, with these probabilities.
	starting, stopping = 0.02, 0.03
	// A sound that has lasted less than murmur seconds, as "mm-hm" does, stops with murmurStopping instead.
	murmur, murmurStopping = 0.55, 0.1
	// missed is the likelihood ratio of a frame in which a source is not heard: it may only pause between words.
	missed = 0.6
	// A frame of speech adds speechRatio to the log-odds of a source's existence, and voicingSlope times its voicing
	// in excess of noiseVoicing of its score. A keyboard's voicing is near zero, and a talker's a quarter of their score.
	speechRatio, voicingSlope, noiseVoicing = 0.5, 0.3, 0.12
	// A click takes clickRatio off, since keys click ten times as often as a voice does, and a frame without speech silenceRatio.
	clickRatio, silenceRatio = 2.5, 1.0
	// certainty bounds log-odds, so that whoever was typing is believed soon after they begin to speak.
	certainty = 6.0
	// activityMemory is the share of a source's activity that outlasts a frame. Strength
	// counts towards it up to loudEnough, so that a quiet talker can follow a loud one at once.
	activityMemory, loudEnough = 0.8, 20.0
)

// score is a source's track score: two probabilities, each updated by Bayes' rule.
type score struct {
	// existence is the log-odds that it is a talker, and neither an echo nor a noise.
	existence float64
	// speech is the probability that it is sounding, by a hidden Markov model of two states.
	speech float64
	// onset is the media time at which that last passed one half.
	onset float64
	// activity is the fading sum of its squared strength, in which one clear frame outweighs several faint ones.
	activity float64
}

func (s *score) exists() float64 { return 1 / (1 + math.Exp(-s.existence)) }

func (s *score) sounding() bool { return s.speech > 0.5 }

// rank orders the sources by how much they speak.
func (s *score) rank() float64 { return s.activity * s.exists() }

// rate updates the score of every source.
func (t *Tracker) rate(in Input) {
	for _, k := range t.heard {
		excess := max(min(k.strength, loudEnough)-t.space.chance*(heardScore-1), 0)
		k.activity += excess * excess
		k.existence = min(max(k.existence+t.talkerRatio(k, in), -certainty), certainty)
	}
	if in.Frame != nil && !t.space.ranging {
		t.unmask(in.Frame)
	}
	for _, k := range t.list.sources {
		if !k.sounding() {
			k.onset = t.now
		}
		stop := stopping
		if k.heard-k.onset < murmur {
			stop = murmurStopping
		}
		prior := k.speech*(1-stop) + (1-k.speech)*starting
		ratio := max(math.Exp(min((k.strength-t.threshold(k))/t.space.chance, certainty)), missed)
		k.speech = prior * ratio / (prior*ratio + 1 - prior)
	}
}

// talkerRatio returns the log-likelihood ratio, from one frame, that a source heard in it is a talker.
// An echo has its talker's voice, but is fainter. So a voice counts only for the
// strongest source, and only as far as that is as clear as the surer talkers who are sounding.
func (t *Tracker) talkerRatio(k *source, in Input) float64 {
	if !in.Speech {
		return -silenceRatio
	}
	ratio := speechRatio + voicingSlope*(in.Frame.Voicing(k.fit.lengths)-noiseVoicing*k.fit.score)
	ratio = min(max(ratio, -speechRatio), clickRatio)
	if k != t.heard[0] {
		ratio = min(ratio, 0)
	} else if in.Click {
		ratio -= clickRatio
	}
	usual := t.space.chance * birthScore
	for _, other := range t.list.sources {
		if other.sounding() && other.existence > max(k.existence, 0) {
			usual = max(usual, other.clarity)
		}
	}
	return ratio * min(max(2*k.fit.score/usual-1, 0), 1)
}
