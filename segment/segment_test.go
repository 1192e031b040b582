package segment

import (
	"math"
	"reflect"
	"slices"
	"testing"

	"talkerd/segment/blob"
	"talkerd/segment/cluster"
)

func distinct(ids []int) int { return len(slices.Compact(slices.Sorted(slices.Values(ids)))) }

func TestEachCueAloneTellsPeopleApart(t *testing.T) {
	const people, seconds, rounds = 4, 5, 4
	for name, options := range map[string]Options{"place": {Place: true}, "voice": {Voice: true}, "blobs": {Blobs: true}} {
		options.Hindsight = true
		m := newMeeting(options, people)
		m.round(seconds)
		m.round(seconds)
		ids := m.round(seconds)
		if again := m.round(seconds); distinct(ids) != people || !slices.Equal(ids, again) {
			t.Errorf("%s: the ids are %v, and then %v", name, ids, again)
		}
		spans, speakers := m.Hindsight()
		if len(spans) != rounds*people || len(speakers) != people {
			t.Fatalf("%s: %d speakers in the spans %v", name, len(speakers), spans)
		}
		for i, span := range spans {
			if end := float64((i + 1) * (seconds + 1)); span.Speaker != ids[i%people] || math.Abs(span.End-end) > 0.2 || math.Abs(span.Start-end+seconds) > 0.2 {
				t.Errorf("%s: turn %d is %+v", name, i, span)
			}
		}
	}
}

func TestOneTalkerOrNoCueGivesOneID(t *testing.T) {
	for _, m := range []*meeting{newMeeting(Options{Voice: true, Hindsight: true}, 1), newMeeting(Options{Hindsight: true}, 3)} {
		for range 12 {
			m.round(5)
		}
		if _, speakers := m.Hindsight(); slices.Max(m.said) != 1 || len(speakers) != 1 {
			t.Errorf("%+v: %d ids live and %d with hindsight", m.options, slices.Max(m.said), len(speakers))
		}
	}
}

func TestTwentyPeopleKeepTheirIDs(t *testing.T) {
	m := newMeeting(Options{Place: true, Voice: true, Hindsight: true}, 20)
	if first := m.round(5); distinct(first) < 19 { // a newcomer who sounds like someone known may pass for them once
		t.Errorf("the first ids are %v", first)
	}
	ids := m.round(5)
	for range 2 {
		if again := m.round(5); distinct(ids) != 20 || !slices.Equal(ids, again) {
			t.Fatalf("the ids are %v, and then %v", ids, again)
		}
	}
	if _, speakers := m.Hindsight(); len(speakers) != 20 {
		t.Errorf("hindsight finds %d speakers", len(speakers))
	}
}

func TestANewSeatHasAnIDWithinHalfASecond(t *testing.T) {
	m := newMeeting(Options{Place: true, Voice: true}, 2)
	m.turn(0, 10)
	m.turn(1, 1)
	if last := m.said[len(m.said)-framesPerSecond/2-1:]; slices.Min(last) != 2 {
		t.Errorf("the newcomer's first second is %v", m.said[len(m.said)-framesPerSecond:])
	}
}

func TestAnIDGivenAtANewSeatIsMergedAndNotUsedAgain(t *testing.T) {
	m := newMeeting(Options{Place: true, Voice: true}, 3)
	m.round(8)
	ids := m.round(8)
	m.talkers[0].seat = 14
	for range 8 { // too little of the voice to know it by
		in := m.observe(0)
		in.Crosstalk = true
		m.step(in)
	}
	stray := m.said[len(m.said)-1]
	m.round(8)
	heard := len(m.said)
	if again := m.round(8); !slices.Equal(ids, again) || !slices.Equal(m.merged, []Merge{{From: stray, Into: ids[0]}}) {
		t.Errorf("the ids are %v, then %d at the new seat, then %v, with merges %v", ids, stray, again, m.merged)
	}
	if slices.Contains(m.said[heard:], stray) {
		t.Errorf("id %d is used after its merge", stray)
	}
}

func TestTheBlobIsTheSpeakersAndFollowsAChangeOfSeat(t *testing.T) {
	m := newMeeting(Options{Place: true, Voice: true, Blobs: true}, 3)
	for _, seat := range []int{1, 4} {
		m.talkers[1].seat = seat
		m.round(6)
		m.round(6)
		if d := m.turn(1, 2); math.Abs(d.BlobBox[0]*blob.Width-float64(8*seat)) > 0.5 || d.BlobTrust < 0.5 {
			t.Errorf("seat %d: the box is %.2f, trusted by %.2f", seat, d.BlobBox, d.BlobTrust)
		}
	}
}

func TestHindsightLeavesOutFaintTalkBeforeTheMeeting(t *testing.T) {
	m := newMeeting(Options{Voice: true, Hindsight: true}, 2)
	m.talkers[0].snr = 8
	m.turn(0, 3)
	m.turn(1, 10)
	m.turn(0, 3)
	if spans, _ := m.Hindsight(); len(spans) != 2 || spans[0].Start < 4 {
		t.Errorf("the spans are %v", spans)
	}
}

func TestMemoryIsBoundedAndAFrameAllocatesNothing(t *testing.T) {
	m := newMeeting(Options{Place: true, Voice: true}, 2*mostSpeakers)
	m.round(8)
	if frames, people := len(m.history.entries)+len(m.history.spare), len(m.follower.people); frames > 3*historyFrames/2 || people > 3*mostSpeakers/2 {
		t.Errorf("%d frames and %d people are kept", frames, people)
	}
	for len(m.history.spare) < 20 {
		m.step(m.observe(0))
	}
	in := m.observe(0)
	if allocations := testing.AllocsPerRun(10, func() { m.Step(&in) }); allocations != 0 {
		t.Errorf("a frame allocates %v times", allocations)
	}
}

func TestTwoRunsAgree(t *testing.T) {
	run := func() []any {
		m := newMeeting(Options{Voice: true, Blobs: true, Hindsight: true}, 4)
		m.round(2)
		m.round(3)
		spans, speakers := m.Hindsight()
		return []any{m.said, m.merged, spans, speakers}
	}
	if !reflect.DeepEqual(run(), run()) {
		t.Error("they differ")
	}
}

func BenchmarkStep(b *testing.B) {
	m := newMeeting(Options{Voice: true, Blobs: true}, 6)
	m.round(10)
	in := m.observe(0)
	for b.Loop() {
		m.Step(&in)
		last := len(m.history.entries) - 1
		m.history.entries, m.history.spare = m.history.entries[:last], append(m.history.spare, m.history.entries[last].frame)
	}
}

func BenchmarkReviewOfFourMinutes(b *testing.B) {
	for name, options := range map[string]Options{
		"voice": {Voice: true}, "voice+blobs": {Voice: true, Blobs: true}, "place+voice+blobs": {Place: true, Voice: true, Blobs: true},
	} {
		b.Run(name, func(b *testing.B) {
			options.Hindsight = true
			m := newMeeting(options, 6)
			for range 8 {
				m.round(5)
			}
			for b.Loop() {
				cluster.Run(m.record.frames, false)
			}
		})
	}
}
