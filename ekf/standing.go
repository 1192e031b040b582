package ekf

const (
	// The share of a sum that outlasts a frame: any frame for activity, and one in which the source is heard for the others.
	activityMemory, leadMemory, voiceMemory = 0.7, 0.97, 0.99
	// leadShare is the lead, relative to strength, of a source that is surely no other's echo.
	// leadPrior is the strength that it takes to show that.
	leadShare, leadPrior = 0.4, 10.0
	// usualVoicing is the voice of a talker relative to their score, as a new source is
	// taken to have until their scores add up to voicePrior. A keyboard has a third of it or less.
	usualVoicing, voicePrior = 0.2, 60.0
)

// standing is a source's record, which says how much its sound counts as a talker's.
type standing struct {
	// frames is how often it has been heard.
	frames int
	// activity is the quickly fading sum of its strength above chance, and peak what that was when it was last heard.
	activity, peak float64
	// lead is the slowly fading sum of its strength above all other sources', and strengths that of its strength.
	lead, strengths float64
	// voice is the slowly fading sum of its score in the harmonics of a voice, and scores that of its whole score.
	voice, scores float64
}

// add takes in a frame: the source's strength, that of chance and of its strongest rival, and the score and voice of its fit.
func (s *standing) add(strength, chance, rival, score, voice float64) {
	s.frames++
	s.activity += strength - chance
	s.peak = s.activity
	s.lead, s.strengths = leadMemory*s.lead+max(strength-rival, 0), leadMemory*s.strengths+strength
	s.voice, s.scores = voiceMemory*s.voice+voice, voiceMemory*s.scores+max(score, 0)
}

// absorb adds the record of another source, which has proved to be the same.
func (s *standing) absorb(other *standing) {
	*s = standing{
		frames: s.frames + other.frames, activity: s.activity + other.activity,
		lead: s.lead + other.lead, strengths: s.strengths + other.strengths,
		voice: s.voice + other.voice, scores: s.scores + other.scores,
	}
}

// independence goes from 0, for a source that is only ever heard under a stronger one, as an echo is, to 1.
func (s *standing) independence() float64 { return min(s.lead/leadShare/(s.strengths+leadPrior), 1) }

// voicing is how much of the source's sound lies in the harmonics of a voice.
func (s *standing) voicing() float64 {
	return (s.voice + usualVoicing*voicePrior) / (s.scores + voicePrior)
}
