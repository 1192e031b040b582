package speech

const (
	// Melody sums each glide of pitch times its contour's evidence beyond
	// noiseEvidence. Machines hold their pitch, and noise has none to move.
	noiseEvidence = 2
	// It fades in about 2 s, and is full at ten times sureMelody. So an answer
	// within a few seconds is heard at its first vowel, and an empty room asks for more.
	melodyMemory = 0.99
	fullMelody   = 0.23
	// A vowel is sure when it glides, with this much evidence and melody.
	sureEvidence = 2.9
	sureMelody   = 0.024
	// For voicedSeconds after a sure vowel, weak and echoing ones count too.
	voicedEvidence = 0.9
	voicedSeconds  = 1.5
	// Within consonantSeconds of a vowel, any fresh sound is speech.
	consonantSeconds = 0.38

	// A band is fresh while it is freshLevel times the floor, and holds tailShare
	// of its past peak, which falls by tailDecay a hop. A room's echoes fall faster, and drop out.
	freshLevel = 1.5
	tailShare  = 0.2
	tailDecay  = 0.83

	// Noise hides the ends of words. They are taken to go on for up to
	// maskedSeconds, and not at all once the recent peak is unmaskedLevel times the floor.
	maskedSeconds = 0.15
	unmaskedLevel = 50
	peakDecay     = 0.98

	// Vowels and consonants this many decibels under the room's talk are from
	// elsewhere: the corridor, or a headset.
	vowelRange     = 24
	consonantRange = 40
	// The level of the talk follows the loud vowels, by these shares a hop
	// upwards and downwards, and is forgotten at talkFade decibels a second.
	talkRise = 0.15
	talkFall = 0.006
	talkFade = 0.11
	// silentDB is under any sound.
	silentDB = -200
)

// detector decides, from each hop's features, whether someone speaks. A sure
// vowel opens a time in which weak vowels count, and each vowel one in which consonants do.
type detector struct {
	contours contours
	melody   float32
	tail     [bands]float32
	peak     float32 // of the lowest band's level
	talkDB   float32

	sinceSure, sinceVoiced, sinceSpeech float32 // seconds
}

func newDetector() *detector {
	return &detector{talkDB: silentDB, sinceSure: never, sinceVoiced: never, sinceSpeech: never}
}

// speaking reports whether there was speech within the hangover.
func (d *detector) speaking() bool { return d.sinceSpeech < Hangover }

// decide takes in a hop, and returns its Speech, Voiced and Pitch.
func (d *detector) decide(f *features) Hop {
	d.sinceSure += hopSeconds
	d.sinceVoiced += hopSeconds
	d.sinceSpeech += hopSeconds
	d.talkDB = max(d.talkDB-talkFade*hopSeconds, silentDB)
	d.peak = max(peakDecay*d.peak, f.level[0], 1)

	c := d.contours.follow(f)
	d.melody = max(melodyMemory*d.melody, leastPower)
	if !d.contours.struck() {
		d.melody = min(d.melody+c.glide*max(c.evidence-noiseEvidence, 0), fullMelody)
	}
	near := f.excessDB > d.talkDB-vowelRange
	sure := near && c.glide > 0 && c.evidence > sureEvidence && d.melody > sureMelody
	if sure {
		d.sinceSure = 0
		d.followTalk(f.excessDB)
	}
	voiced := near && d.sinceSure < voicedSeconds && c.evidence > voicedEvidence
	if voiced {
		d.sinceVoiced = 0
	}

	sounding := d.fresh(f) && d.sinceVoiced < consonantSeconds && f.excessDB > d.talkDB-consonantRange
	if !sounding && !sure {
		return Hop{Speech: d.sinceSpeech < maskedSeconds*(1-d.peak/unmaskedLevel)}
	}
	d.sinceSpeech = 0
	if !voiced {
		return Hop{Speech: true}
	}
	return Hop{Speech: true, Voiced: true, Pitch: c.hz}
}

// followTalk moves the level of the talk towards that of a sure vowel.
func (d *detector) followTalk(vowelDB float32) {
	switch gap := vowelDB - d.talkDB; {
	case d.talkDB == silentDB:
		d.talkDB = vowelDB
	case gap > 0:
		d.talkDB += talkRise * gap
	default:
		d.talkDB += talkFall * gap
	}
}

// fresh takes in a hop, and reports whether any band holds more than noise and the echo of its past.
func (d *detector) fresh(f *features) (fresh bool) {
	for b, level := range f.level {
		fresh = fresh || level > freshLevel && level-1 > tailShare*d.tail[b]
		d.tail[b] = max(tailDecay*d.tail[b], level-1, leastPower)
	}
	return fresh
}
