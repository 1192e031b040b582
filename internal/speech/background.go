package speech

const (
	// Talk is from outside the room if it is both backgroundDB under the room's own and within faintDB
	// of the noise: the corridor, or a headset. So a quiet talker, or one after a drop in gain, is still heard.
	backgroundDB, faintDB = 24, 18
	// The peaks of level and SNR fall by peakFall decibels a block, which bridges the gaps between syllables.
	peakFall = 1.5
	// The level of the room's talk moves talkRise of the way up to the peak in a block of speech, and otherwise falls by talkFall decibels.
	talkRise, talkFall = 0.1, 0.02
)

// talkLevel follows the level of the room's talk, to tell it from talk in the background. Levels are in decibels.
type talkLevel struct {
	// loudest is the highest power of the block's hops so far.
	loudest             float32
	talk, peak, peakSNR float32
	started, known      bool
}

// hear takes in a hop's spectrum.
func (l *talkLevel) hear(power []float32) {
	l.loudest = max(l.loudest, mean(power[voiceLow:voiceHigh]))
}

// background ends a block, and reports whether any speech in it would be from outside the room.
func (l *talkLevel) background(block *Block) bool {
	level := decibels(l.loudest + leastPower)
	if l.peak, l.peakSNR = l.peak-peakFall, l.peakSNR-peakFall; level > l.peak || !l.started {
		l.peak = level
	}
	for i := range block {
		l.peakSNR = max(l.peakSNR, block[i].SNR)
	}
	l.loudest, l.started = 0, true
	return l.known && l.peak < l.talk-backgroundDB && l.peakSNR < faintDB
}

// follow takes in whether the block was the room's speech.
func (l *talkLevel) follow(speech bool) {
	switch {
	case speech && !l.known:
		l.talk, l.known = l.peak, true
	case speech && l.peak > l.talk:
		l.talk += talkRise * (l.peak - l.talk)
	default:
		l.talk -= talkFall
	}
}
