package speech

import "testing"

// voiceBand returns the mean of a spectrum over the bins of a voice.
func voiceBand(power bins) float32 { return mean(power[voiceLow:voiceHigh]) }

func TestTheFloorIsTheNoisePower(t *testing.T) {
	const quiet, loud = 0.001, 0.01
	signal := mix(hiss(1, 24, quiet), 3, babble(0, 8), 0.03)
	_, floors := analyze(mix(signal, 14, hiss(2, 6, loud), 1), nil)
	for _, c := range []struct {
		when      string
		at, sigma float64
	}{
		{"soon after the start", 2, quiet},
		{"after 8 s of speech", 11, quiet},
		{"4 s after the noise rose", 18, loud},
		{"2 s after it fell", 22, quiet},
	} {
		if off := decibels(voiceBand(floors[hopAt(c.at)]) / float32(c.sigma*c.sigma*hannPower)); abs(off) > 1.5 {
			t.Errorf("%s the floor is %.1f dB off", c.when, off)
		}
	}
}

func TestTheFloorHoldsTheEcho(t *testing.T) {
	for _, c := range []struct {
		delay float64
		gain  float32
	}{{0, 1}, {0.05, 0.03}, {0.13, 10}, {0.29, 0.5}} {
		reference := mix(make([]float32, samples(10)), 1, babble(1, 9), 0.02/c.gain)
		room := mix(hiss(1, 10, 0.0005), c.delay, reference, c.gain)
		hops, floors := analyze(room, reference)
		if share := speakingShare(hops, 0, 10); share > 0 {
			t.Errorf("%+v: the echo is speech %.2f of the time", c, share)
		}
		var miss, farEnd, count float32
		for i, power := range spectra(room)[hopAt(5):] {
			miss += abs(decibels(voiceBand(floors[hopAt(5)+i]) / voiceBand(power)))
			if count++; hops[hopAt(5)+i].FarEnd {
				farEnd++
			}
		}
		if miss/count > 4 || farEnd/count < 0.97 {
			t.Errorf("%+v: the floor is %.1f dB off, and FarEnd holds %.2f of the time", c, miss/count, farEnd/count)
		}
	}
}

func TestATalkerIsHeardOverTheFarEnd(t *testing.T) {
	// Without an echo, as with a headset or an array that cancels it, and with one as loud as the talker.
	for _, echoGain := range []float32{0, 1} {
		reference := mix(make([]float32, samples(14)), 1, babble(1, 13), 0.02)
		hops, _ := analyze(mix(mix(hiss(1, 14, 0.0005), 0.1, reference, echoGain), 6, babble(0, 5), 0.02), reference)
		before, during, after := speakingShare(hops, 0, 6), speakingShare(hops, 6.5, 11), speakingShare(hops, 11.8, 14)
		if before > 0 || during < 0.95 || after > 0 {
			t.Errorf("echo gain %v: speaking %.2f before, %.2f during and %.2f after", echoGain, before, during, after)
		}
	}
}
