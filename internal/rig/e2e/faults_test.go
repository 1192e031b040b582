package e2e

import (
	"flag"
	"maps"
	"math/rand/v2"
	"net/http"
	"slices"
	"testing"
	"time"

	"talkerd/internal/rig/simulator/rig"
	"talkerd/internal/rig/testrig"
	"talkerd/internal/rig/testrig/mosquitto"
)

var (
	faultCount = flag.Int("faults", 12, "how many kills and freezes the fault run makes")
	faultSeed  = flag.Uint64("seed", 1, "what chooses their order and their lengths")
	onTime     = flag.Bool("on-time", false, "fail the fault run if a loss, a return or the stop takes longer than promised")
)

// fault is a way for one part to fail.
type fault struct {
	victim, how string
	// shows is the part of the status that the fault takes offline, or "" if the daemon cannot tell of it.
	shows string
	// mend is nil where the daemon must do it.
	strike, mend func()
}

// ordeal is a talkative room in which everything can be made to fail.
type ordeal struct {
	*room
	card    *testrig.SoundCard
	webcam  *testrig.Camera
	daemon  *process
	random  *rand.Rand
	slowest map[string]time.Duration
}

func (o *ordeal) faults() []fault {
	helper := func(word string, freeze bool) func() {
		return func() {
			if child := o.daemon.helper(word); freeze {
				testrig.Freeze(child, true)
			} else {
				_ = child.Kill() // It may just have ended.
			}
		}
	}
	with := func(set func(bool), on bool) func() { return func() { set(on) } }
	freezeDaemon := func(frozen bool) { testrig.Freeze(o.daemon.cmd.Process, frozen) }
	return []fault{
		{"broker", "killed", "mqtt", o.broker.Kill, o.restartBroker},
		{"broker", "frozen", "mqtt", o.broker.Freeze, o.broker.Thaw},
		{"camera", "killed", "video", with(o.webcam.Unplug, true), with(o.webcam.Unplug, false)},
		{"camera", "frozen", "video", with(o.webcam.Freeze, true), with(o.webcam.Freeze, false)},
		{"sound server", "killed", "audio", o.card.Unplug, o.card.Plug},
		{"sound server", "frozen", "audio", with(o.card.Freeze, true), with(o.card.Freeze, false)},
		{"daemon", "killed", "", func() { o.daemon.kill() }, func() { o.daemon = o.run(o.card.Env...) }},
		{"daemon", "frozen", "", with(freezeDaemon, true), with(freezeDaemon, false)},
		{"capture", "killed", "audio", helper("--capture-child", false), nil},
		{"capture", "frozen", "audio", helper("--capture-child", true), nil},
		{"decoder", "killed", "video", helper("ivf", false), nil},
		{"decoder", "frozen", "video", helper("ivf", true), nil},
	}
}

func TestEveryEventArrivesThroughKillsAndFreezes(t *testing.T) {
	t.Parallel()
	r := newRoom(t, exchange())
	o := &ordeal{
		room: r, card: r.useCard(), webcam: r.useCamera(testrig.CameraOptions{}),
		random: rand.New(rand.NewPCG(*faultSeed, 0)), slowest: map[string]time.Duration{},
	}
	o.card.Loop(r.path(rig.SoundName))
	o.daemon = r.run(o.card.Env...)

	var plan []fault
	for len(plan) < *faultCount {
		deck := o.faults()
		o.random.Shuffle(len(deck), func(i, j int) { deck[i], deck[j] = deck[j], deck[i] })
		plan = append(plan, deck...)
	}
	for plan = plan[:*faultCount]; len(plan) > 0; {
		o.awaitWhole()
		o.awaitEvent()
		o.pause(time.Second)
		if len(plan) > 1 && plan[0].victim != plan[1].victim && plan[0].mend != nil && plan[1].mend != nil && o.random.IntN(2) == 0 {
			o.together(plan[0], plan[1])
			plan = plan[2:]
		} else {
			o.alone(plan[0])
			plan = plan[1:]
		}
	}
	o.awaitWhole()
	o.awaitEvent()
	o.timed("stop", 2*time.Second, o.daemon.stop)
	r.inbox.Await("available", "offline")

	events := r.inbox.Events()
	t.Logf("%d faults: %d turns in %d events, and %d repeats", *faultCount, len(turns(t, events)), len(events), len(r.inbox.Payloads("events"))-len(events))
	for _, what := range slices.Sorted(maps.Keys(o.slowest)) {
		t.Logf("%-30s at most %.2f s", what, o.slowest[what].Seconds())
	}
}

// together has two faults overlap. Either may be too short to be noticed.
func (o *ordeal) together(first, second fault) {
	o.t.Logf("%s %s, and %s %s", first.victim, first.how, second.victim, second.how)
	mends := []func(){first.mend, second.mend}
	if o.random.IntN(2) == 0 {
		slices.Reverse(mends)
	}
	for _, step := range append([]func(){first.strike, second.strike}, mends...) {
		step()
		o.pause(3 * time.Second)
	}
}

// alone lets a fault last until the daemon tells of it, and times that and the return.
func (o *ordeal) alone(f fault) {
	name := f.victim + " " + f.how
	o.t.Log(name)
	if f.shows == "" {
		f.strike()
	} else {
		o.timed(name+": loss", lossLimit(f), func() { o.strikeAndAwaitLoss(f) })
	}
	if f.mend != nil {
		o.pause(8 * time.Second)
		f.mend()
	}
	o.timed(name+": return", 10*time.Second, o.awaitWhole)
}

// lossLimit allows a frozen broker its five seconds to answer, from the next event.
func lossLimit(f fault) time.Duration {
	if f.shows == "mqtt" && f.how == "frozen" {
		return 10 * time.Second
	}
	return 5 * time.Second
}

func (o *ordeal) strikeAndAwaitLoss(f fault) {
	failures := `failures_total{part="` + f.shows + `"}`
	before := o.daemon.metric(failures)
	f.strike()
	// A helper may be replaced between two looks.
	mosquitto.Eventually(o.t, f.shows+" is lost", func() bool {
		return o.daemon.lost(f.shows) || f.mend == nil && o.daemon.metric(failures) > before
	})
	if f.mend != nil && f.shows != "mqtt" {
		o.inbox.Await("status", `"`+f.shows+`":"offline"`)
		o.daemon.wantHealth(map[string]int{"audio": http.StatusServiceUnavailable, "video": http.StatusOK}[f.shows])
	}
}

// awaitWhole waits until sound and pictures flow, and the subscriber has been told that the room is there.
func (o *ordeal) awaitWhole() {
	o.daemon.awaitMore("frames_total", 1)
	o.daemon.awaitMore(picturesReceived, 1)
	mosquitto.Eventually(o.t, "every part is back", func() bool { return !slices.ContainsFunc([]string{"audio", "video", "mqtt"}, o.daemon.lost) })
	o.inbox.Await("available", "online")
}

func (o *ordeal) pause(longest time.Duration) {
	time.Sleep(time.Duration(o.random.Int64N(int64(longest))))
}

func (o *ordeal) timed(what string, limit time.Duration, do func()) {
	began := time.Now()
	do()
	took := time.Since(began)
	o.slowest[what] = max(o.slowest[what], took)
	if *onTime && took > limit {
		o.t.Errorf("%s took %v, and %v is promised", what, took, limit)
	}
}
