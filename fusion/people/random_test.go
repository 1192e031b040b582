package people

import (
	"fmt"
	"hash/fnv"
	"math"
	"math/rand/v2"
	"runtime/debug"
	"slices"
	"testing"

	"talkerd/internal/speech/embedding"
	"talkerd/segment/place"
)

const randomMeetings, randomFrames = 40, 900

// TestRandomMeetings holds the table to its invariants on disorderly input. Run it with -race too.
func TestRandomMeetings(t *testing.T) {
	for seed := range uint64(randomMeetings) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			if digest := randomMeeting(t, seed); seed%7 == 0 && !t.Failed() && digest != randomMeeting(t, seed) {
				t.Error("a second run differs")
			}
		})
	}
}

// randomMeeting plays one meeting, and returns a digest of the output.
func randomMeeting(t *testing.T, seed uint64) uint64 { //nolint:gocognit // one loop draws the disorder and checks every invariant
	defer func() {
		if r := recover(); r != nil {
			t.Errorf("panic: %v\n%s", r, debug.Stack())
		}
	}()
	rng := rand.New(rand.NewPCG(seed, 7))
	chance := func(p float64) bool { return rng.Float64() < p }
	rate := func() float64 { return []float64{0, 0, 0.1, 0.6}[rng.IntN(4)] }
	options := Options{Placed: chance(0.6), Voiced: chance(0.85), Vajaria: chance(0.2)}
	m := newMeeting(options, sensors{blobs: chance(0.15), figures: chance(0.4), fidget: chance(0.2)}, 1+rng.IntN(7))
	m.rng, m.options.Offline = rng, chance(0.5)
	m.options.Enrolled = []Enrolled{{"0", m.speech(0, 20)}}
	unplaced, unvoiced, overlapped, stale, shared, longest := rate(), rate(), rate(), rate(), chance(0.4), []int{4, 20, 60, 150}[rng.IntN(4)]
	digest, retired, issued, failed := fnv.New64(), map[int]bool{}, map[int]bool{}, map[string]bool{}
	check := func(ok bool, what string) {
		if !ok && !failed[what] {
			failed[what] = true
			t.Errorf("seed %d, frame %d: %s", seed, m.tick, what)
		}
	}
	var done chan struct{}
	for m.tick < randomFrames {
		who, mute, lost := rng.IntN(len(m.talkers)+1)-1, chance(unvoiced), chance(unplaced)
		if chance(0.02) {
			m.Skip(math.Pow(10, 7*rng.Float64()))
		}
		if who >= 0 && chance(0.1) {
			m.talkers[who].seat = rng.IntN(7)
		}
		for frame := range 1 + rng.IntN(longest) {
			in := m.observe(who)
			if who >= 0 {
				in.Fresh = !chance(stale)
				if lost || chance(unplaced/4) {
					in.Place = place.Fix{}
				}
				if mute || shared && frame%5 != 4 {
					in.Voice = embedding.Share{}
				} else if shared && options.Voiced {
					in.Voice.Blocks = 1 + rng.IntN(30)
				}
				for options.Placed && len(in.Others) < 2 && chance(overlapped) {
					in.Others = append(in.Others, Other{m.fix(rng.IntN(len(m.talkers))), chance(0.7)})
				}
			}
			in.Figures = slices.DeleteFunc(in.Figures, func(Figure) bool { return chance(0.05) })
			if m.wait--; m.job != nil && m.wait <= 0 {
				<-done
				m.Apply(m.job)
				m.job = nil
			}
			d := m.Step(&in)
			if job := m.StartReclustering(); job != nil {
				finished := make(chan struct{})
				m.job, m.wait, done = job, job.Delay, finished
				go func() { defer close(finished); job.Run() }()
			}
			issued[d.Speaker] = true
			for _, merge := range d.Merges {
				check(merge.From != 0 && merge.Into != 0 && merge.From != merge.Into, "a merge with 0 or itself")
				check(!retired[merge.From] && !retired[merge.Into], "a merge of a retired id")
				check(issued[merge.From] && issued[merge.Into], "a merge of an id never published")
				retired[merge.From] = true
			}
			check(!retired[d.Speaker], "the speaker is retired")
			check(d.Confidence >= 0 && d.Confidence <= 1+1e-9, "confidence out of range")
			check(d.Name == "" || d.Speaker != 0, "a name without an id")
			for _, p := range d.Bodies {
				check(p > 0 && p <= 1, "a body's probability out of range")
			}
			speaking := []int{d.Speaker}
			for _, o := range d.Others {
				check(!retired[o.Speaker], "another talker is retired")
				check(o.Speaker == 0 || !slices.Contains(speaking, o.Speaker), "an id speaks twice")
				speaking = append(speaking, o.Speaker)
			}
			present := m.Present(nil)
			for _, p := range present {
				check(!retired[p.Speaker], "a retired id is present")
			}
			for _, id := range speaking {
				check(id == 0 || slices.ContainsFunc(present, func(p Person) bool { return p.Speaker == id }), "a talker is not present")
			}
			check(!in.Speaking || !slices.ContainsFunc(m.run.posterior, math.IsNaN), "the posterior is NaN")
			check(len(m.people) <= 3*mostPeople && len(m.history.entries)+len(m.history.spare) <= 2*historyFrames, "unbounded")
			fmt.Fprint(digest, d.Identity, d.Confidence, d.Bodies, d.Others, d.Merges, present)
		}
	}
	if done != nil {
		<-done
	}
	spans, _ := m.Offline()
	for _, span := range spans {
		check(span.Start < span.End && span.Speaker != 0 && !retired[span.Speaker], "a bad span")
	}
	fmt.Fprint(digest, spans)
	return digest.Sum64()
}
