package speech

const (
	sureEvidence     = 4
	sureChain        = 1.4
	talkChain        = 0.14
	maskedSeconds    = 0.25
	maskedLevel      = 29
	peakDecay        = 0.97
	sureGlide        = 0.011
	talkEvidence     = 0.64
	talkGlide        = 0.00016
	talkSeconds      = 5.5
	voicedEvidence   = 0.085
	voicedSeconds    = 2
	consonantSeconds = 0.43
	echoDecay        = 0.74
	freshShare       = 0.19
	freshLevel       = 1.5
	consonantLevel   = 1.7
	syllableDecay    = 0.71
	talkerRange      = 0.004
	consonantRange   = 0.001
	talkerRate       = 0.033
	talkerFade       = 0.0003
	firstSeconds     = 0.56
)

// detector decides, from each hop's features, whether someone speaks.
type detector struct {
	contours                                        contours
	tail                                            [bands]float32
	syllable, talker, peak                          float32
	sinceSure, sinceVowel, sinceVoiced, sinceSpeech float32
}

func newDetector() *detector {
	return &detector{sinceSure: never, sinceVowel: never, sinceVoiced: never, sinceSpeech: never}
}

func (d *detector) speaking() bool { return d.sinceSpeech < Hangover }

func (d *detector) decide(f *features) Hop {
	d.sinceSure += hopSeconds
	d.sinceVowel += hopSeconds
	d.sinceVoiced += hopSeconds
	d.sinceSpeech += hopSeconds
	c, fresh := d.contours.follow(f), d.fresh(f)
	d.syllable = max(syllableDecay*d.syllable, f.power, leastPower)
	d.talker = max((1-talkerFade)*d.talker, leastPower)
	near := d.syllable > talkerRange*d.talker

	sure := near && c.evidence > sureEvidence && c.glide > sureGlide && c.chain > sureChain
	vowel := sure || near && d.sinceSure < talkSeconds && c.evidence > talkEvidence && c.glide > talkGlide && c.chain > talkChain
	voiced := vowel || near && d.sinceVowel < voicedSeconds && c.evidence > voicedEvidence
	first := vowel && d.sinceSpeech > firstSeconds && d.sinceVowel > firstSeconds
	if sure {
		d.sinceSure = 0
		d.talker += talkerRate * (f.power - d.talker)
	}
	if vowel {
		d.sinceVowel = 0
	}
	if voiced {
		d.sinceVoiced = 0
	}
	consonant := d.sinceVoiced < consonantSeconds && fresh > consonantLevel && f.power > consonantRange*d.talker
	hop := Hop{Speech: first || voiced && fresh > freshLevel || consonant}
	if hop.Speech {
		d.sinceSpeech = 0
	}
	d.peak = max(peakDecay*d.peak, f.level[0], 1)
	hop.Speech = hop.Speech || d.sinceSpeech < maskedSeconds*(1-d.peak/maskedLevel)
	if hop.Speech && voiced {
		hop.Voiced, hop.Pitch = true, c.hz
	}
	return hop
}

// fresh returns the highest level of the bands that are louder than the echo of their past, or 0.
func (d *detector) fresh(f *features) (highest float32) {
	for b, level := range f.level {
		if level-1 > freshShare*echoDecay*d.tail[b] {
			highest = max(highest, level)
		}
		d.tail[b] = max(echoDecay*d.tail[b], level-1, leastPower)
	}
	return highest
}
