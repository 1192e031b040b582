package fusion

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/spatial/r2"

	"talkerd/floor"
)

// halves are two zones that meet at x = 3.
var halves = Zones{
	{Name: "left", Area: floor.Polygon{{}, {X: 3}, {X: 3, Y: 5}, {Y: 5}}},
	{Name: "right", Area: floor.Polygon{{X: 3}, {X: 6}, {X: 6, Y: 5}, {X: 3, Y: 5}}},
}

// meeting plays evidence to a Decider, and keeps what comes of it.
type meeting struct {
	*Decider
	frames int
	events []Event
	states []State
}

func newMeeting() *meeting {
	return &meeting{Decider: NewDecider("p", halves, DefaultTurnSettings()), states: []State{{Activity: Silence}}}
}

func talking(speaker int, x float64) Evidence {
	return Evidence{Speaking: true, Speaker: speaker, Place: Place{Point: r2.Vec{X: x, Y: 2}, Located: true}, Confidence: 1}
}

func (m *meeting) hold(seconds float64, evidence Evidence) *meeting {
	for range int(math.Round(seconds / FramePeriod)) {
		m.frames++
		_, events := m.Decide(float64(m.frames)*FramePeriod, evidence)
		m.events, m.states = append(m.events, events...), slices.Compact(append(m.states, m.State()))
	}
	return m
}

// fade plays the hangover after someone's last word.
func (m *meeting) fade(evidence Evidence) *meeting {
	for frames := 1.0; frames <= 4; frames++ {
		evidence.Quiet = frames * FramePeriod
		m.hold(FramePeriod, evidence)
	}
	return m
}

// over is the evidence of one talker who is louder than another.
func over(louder, softer Evidence) Evidence {
	louder.Others = []Talker{{Speaker: softer.Speaker, Place: softer.Place}}
	return louder
}

func (m *meeting) story() string {
	var parts []string
	for _, e := range m.events {
		parts = append(parts, fmt.Sprint(e.Type, " ", e.Speaker, " ", e.Zone))
	}
	return strings.Join(parts, ", ")
}

func TestTurns(t *testing.T) {
	a, b := talking(1, 1), talking(2, 5)
	merged := talking(1, 5)
	merged.Merges = []Merger{{From: 2, Into: 1}}
	for name, test := range map[string]struct {
		*meeting
		want string
	}{
		"a breath does not end one":          {newMeeting().hold(2, a).hold(0.6, Evidence{}).hold(2, a).hold(2, Evidence{}), "new p-1 left, end p-1 left"},
		"an mm-hm does not take one":         {newMeeting().hold(2, a).hold(0.5, b).hold(2, a), "new p-1 left"},
		"an mm-hm starts one from silence":   {newMeeting().hold(0.3, b).hold(2, Evidence{}), "new p-2 right, end p-2 right"},
		"who keeps talking takes it":         {newMeeting().hold(2, a).hold(1, b), "new p-1 left, end p-1 left, new p-2 right"},
		"nor does a murmur in a breath":      {newMeeting().hold(2, a).hold(0.1, Evidence{}).hold(0.2, b).fade(b).hold(2, a), "new p-1 left"},
		"a reply takes it sooner":            {newMeeting().hold(2, a).hold(0.1, Evidence{}).hold(0.3, b), "new p-1 left, end p-1 left, new p-2 right"},
		"it takes longer over the holder":    {newMeeting().hold(2, a).hold(1.5, over(b, a)).hold(1, a).hold(1.6, over(b, a)), "new p-1 left, end p-1 left, new p-2 right"},
		"a late reply takes it as it ends":   {newMeeting().hold(2, a).hold(0.8, Evidence{}).hold(0.2, b), "new p-1 left, end p-1 left, new p-2 right"},
		"a late id updates it":               {newMeeting().hold(0.3, talking(0, 1)).hold(2, a), "new  left, update p-1 left"},
		"speech with no id does not take it": {newMeeting().hold(2, a).hold(0.3, Evidence{}).hold(3, talking(0, 1)).hold(1, a), "new p-1 left"},
		"a walk updates it":                  {newMeeting().hold(2, a).hold(2, talking(1, 4)), "new p-1 left, update p-1 right"},
		"a merge renames its holder":         {newMeeting().hold(2, b).hold(0.1, merged).hold(2, talking(1, 5)), "new p-2 right, merge p-1 , update p-1 right"},
	} {
		if got := test.story(); got != test.want {
			t.Errorf("%s: got %q, not %q", name, got, test.want)
		}
	}
}

func TestFramesBeforeAnIDComesBelongToItsTurn(t *testing.T) {
	m := newMeeting().hold(2, talking(1, 1)).hold(0.3, Evidence{}).hold(0.3, talking(0, 5)).hold(2, talking(2, 5)).hold(2, Evidence{})
	if len(m.events) != 4 {
		t.Fatal(m.story())
	}
	if first, next, last := m.events[1], m.events[2], m.events[3]; first.X != Measured(1) || first.Duration != Measured(2) ||
		round(next.T-next.Elapsed, 1) != 2.3 || next.Interrupted != "" || last.Duration != Measured(2.3) || last.Overlap != Measured(0) {
		t.Errorf("got %+v", m.events)
	}
}

func TestAnInterruptionHasItsOnsetAndBothTurnsTheirOverlap(t *testing.T) {
	a, b := talking(1, 1), talking(2, 5)
	m := newMeeting().hold(2, a).hold(0.4, b).hold(2, a).hold(1, over(a, b)).hold(0.5, over(b, a)).hold(3, b).hold(2, Evidence{})
	if len(m.events) != 4 {
		t.Fatal(m.story())
	}
	if end := m.events[1]; end.Duration != Measured(5.9) || end.Overlap != Measured(1.9) || end.Others != nil {
		t.Errorf("the first turn ended as %+v", end)
	}
	if next := m.events[2]; round(next.T-next.Elapsed, 1) != 4.4 || next.Interrupted != "p-1" {
		t.Errorf("the second began as %+v", next)
	}
	if end := m.events[3]; end.Duration != Measured(4.5) || end.Overlap != Measured(1.5) {
		t.Errorf("the second ended as %+v", end)
	}
}

func TestANameThatBecomesSureUpdatesTheTurnTheStateAndTheShares(t *testing.T) {
	named := talking(1, 1)
	named.Name, named.People = "Ada", []Presence{{Talker: Talker{Speaker: 1, Name: "Ada", Place: named.Place}, Speaking: true}}
	m := newMeeting().hold(2, talking(1, 1)).hold(2, named)
	if len(m.events) != 2 || m.events[1].Type != Update || m.events[1].Name != "Ada" || m.State().Name != "Ada" || m.Shares()[0] != (Share{"p-1", "Ada", 4, 1}) {
		t.Errorf("got %+v, %v and %v", m.events, m.State(), m.Shares())
	}
	if people := m.People(); len(people) != 1 || people[0].Name != "Ada" || people[0].Zone != "left" {
		t.Errorf("the people are %+v", people)
	}
	if m.Interrupt(4); len(m.People()) != 0 {
		t.Errorf("with the sound lost, the people are %+v", m.People())
	}
}

func TestANarrowZoneCanBeEntered(t *testing.T) {
	m := newMeeting()
	m.Decider = NewDecider("p", Zones{{Name: "chair", Area: floor.Polygon{{X: 1, Y: 1.8}, {X: 1.35, Y: 1.8}, {X: 1.35, Y: 2.2}, {X: 1, Y: 2.2}}}}, DefaultTurnSettings())
	if got := m.hold(0.3, talking(1, 0.9)).hold(1, talking(1, 1.12)).story(); got != "new p-1 , update p-1 chair" {
		t.Errorf("got %q", got)
	}
}

func TestADurationLeavesOutTheHangover(t *testing.T) {
	m := newMeeting().hold(3, talking(1, 1)).fade(talking(1, 1))
	if end := m.hold(2, Evidence{}).events[1]; end.Duration != Measured(3) || end.Speaking {
		t.Errorf("got %+v", end)
	}
}

func TestATalkerOnAZonesEdgeChangesTheStateOnce(t *testing.T) {
	m, rng := newMeeting(), rand.New(rand.NewPCG(1, 1))
	for i := range 600 {
		m.hold(0.1, talking(1, 3+0.1*math.Sin(float64(i)/30)+0.03*rng.NormFloat64()))
	}
	if len(m.states) != 2 || len(m.events) != 1 {
		t.Errorf("got the states %v", m.states)
	}
}

func TestTheStateNamesCrosstalkAndTheFarEndOnceTheyLast(t *testing.T) {
	alone, both := talking(1, 1), over(talking(1, 1), talking(2, 5))
	m := newMeeting().hold(1, alone).hold(0.8, both).hold(1, alone).hold(0.8, both).hold(1, alone)
	for range 10 { // The second talker is heard only now and then.
		m.hold(0.2, both).hold(0.4, alone)
	}
	if m.hold(0.3, alone); m.State().Activity != Talking {
		t.Errorf("0.7 s after the second talker stopped, the state is %v", m.State())
	}
	m.hold(3, Evidence{FarEnd: true}).hold(2, Evidence{})
	var got []Activity
	for _, state := range m.states {
		got = append(got, state.Activity)
	}
	if want := []Activity{Silence, Talking, Crosstalk, Talking, FarEnd, Silence}; !slices.Equal(got, want) {
		t.Errorf("got %v, not %v", got, want)
	}
}

func TestEveryNewGetsOneEndWhateverHappens(t *testing.T) {
	for seed := range uint64(30) {
		m, rng := newMeeting(), rand.New(rand.NewPCG(seed, 2))
		for range 100 {
			evidence := talking(rng.IntN(4), 6*rng.Float64())
			evidence.Speaking, evidence.Place.Located = rng.IntN(3) > 0, rng.IntN(5) > 0
			if other := rng.IntN(8); other < 4 && other != evidence.Speaker {
				evidence.Others = []Talker{{Speaker: other}}
			}
			if m.hold(2*rng.Float64()*rng.Float64(), evidence); rng.IntN(20) == 0 {
				m.events = append(m.events, m.Interrupt(float64(m.frames)*FramePeriod)...)
			}
		}
		open, used := "", map[string]bool{}
		for _, e := range append(m.events, m.Interrupt(1e3)...) {
			if e.Type == New && open == "" && !used[e.ID] {
				open, used[e.ID] = e.ID, true
			} else if e.Type == New || e.ID != open {
				t.Fatalf("seed %d: %+v came while %q was open", seed, e, open)
			}
			if e.Type == End {
				open = ""
			}
		}
		if open != "" || len(used) == 0 {
			t.Errorf("seed %d: %q of %d turns was left open", seed, open, len(used))
		}
	}
}

func TestSharesCoverTheLastFiveMinutes(t *testing.T) {
	m := newMeeting().hold(100, talking(3, 1)).hold(60, talking(1, 1)).hold(60, Evidence{}).hold(180, talking(2, 5))
	if got, want := m.Shares(), []Share{{"p-2", "", 180, 0.75}, {"p-1", "", 60, 0.25}}; !slices.Equal(got, want) {
		t.Errorf("got %v, not %v", got, want)
	}
	if m.Interrupt(400); len(m.Shares()) != 0 {
		t.Errorf("with the sound lost, got %v", m.Shares())
	}
}

func BenchmarkDecide(b *testing.B) {
	d, t := NewDecider("p", halves, DefaultTurnSettings()), 0.0
	b.ReportAllocs()
	for b.Loop() {
		t += FramePeriod
		d.Decide(t, talking(1, 1))
	}
}
