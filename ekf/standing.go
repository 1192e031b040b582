package ekf

const (
	// The share of a sum that outlasts a frame: any frame for activity, and one in which the source is heard for the others.
	activityMemory, leadMemory, voiceMemory = 0.7, 0.97, 0.99
	// leadShare is the lead, relative to strength, of a source that is surely no other's echo.
	// leadPrior is the strength that it takes to show that.
	leadShare, leadPrior = 0.4, 10.0
	// A source's voicing is its voice relative to its scores. A talker's is over
	// speechVoicing, and a keyboard's under zero. A new source starts with voicePrior scores at usualVoicing.
	speechVoicing, usualVoicing, voicePrior = 0.1, 0.2, 60.0
	// Once a source's voice has exceeded speechVoicing by conversion, its past is
	// no guide to it: whoever was typing there has begun to speak.
	conversion = 18.0
	// noiseVoicing is how much a frame without speech, or with a click, counts against a source.
	noiseVoicing = 0.4
	// leastSpeechlike keeps noises in order among themselves, and below noiselike a source is called one.
	leastSpeechlike, noiselike = 0.03, 0.3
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
	// surplus is the cumulative sum of voice over speechVoicing (Page 1954).
	surplus float64
	// silent says that nobody spoke when it was last heard.
	silent bool
}

// add takes in a frame: the source's strength, and that of chance and of its strongest rival.
func (s *standing) add(strength, chance, rival float64) {
	s.frames++
	s.activity += strength - chance
	s.peak = s.activity
	s.lead, s.strengths = leadMemory*s.lead+max(strength-rival, 0), leadMemory*s.strengths+strength
}

// addSpeech takes in the source's score in a frame of speech, and that of its voice.
func (s *standing) addSpeech(score, voice float64) {
	score = max(score, 0)
	s.silent, s.scores = false, voiceMemory*s.scores+score
	// However long it was noise, a source is never beyond recall.
	s.voice = max(voiceMemory*s.voice+voice, -speechVoicing*(s.scores+2*voicePrior))
	if s.surplus = max(s.surplus+voice-speechVoicing*score, 0); s.surplus > conversion {
		s.surplus, s.voice = 0, max(s.voice, speechVoicing*s.scores)
	}
}

// addSilence takes in the source's score in a frame without speech. Once says nothing: it may be a breath before the first word.
func (s *standing) addSilence(score float64) {
	if s.silent {
		s.addSpeech(score, -noiseVoicing*score)
	}
	s.silent = true
}

// absorb adds the record of another source, which has proved to be the same.
func (s *standing) absorb(other *standing) {
	*s = standing{
		frames: s.frames + other.frames, activity: s.activity + other.activity,
		lead: s.lead + other.lead, strengths: s.strengths + other.strengths,
		voice: s.voice + other.voice, scores: s.scores + other.scores,
	}
}

// forgetVoice drops a bad record, when the sound may have come from something else nearby.
func (s *standing) forgetVoice() {
	if s.speechlike() < 1 {
		s.voice, s.scores = 0, 0
	}
}

// independence goes from 0, for a source that is only ever heard under a stronger one, as an echo is, to 1.
func (s *standing) independence() float64 { return min(s.lead/leadShare/(s.strengths+leadPrior), 1) }

// speechlike goes from about 0, for a source with no voice in its sound, to 1.
func (s *standing) speechlike() float64 {
	voicing := (s.voice + usualVoicing*voicePrior) / (s.scores + voicePrior)
	return min(max(voicing/speechVoicing, leastSpeechlike), 1)
}
