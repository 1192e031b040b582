package main

import (
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/spatial/r3"

	"talkerd/fusion"
	"talkerd/internal/command/scoring"
	"talkerd/internal/rig/simulator"
	"talkerd/internal/rig/simulator/rig"
	"talkerd/internal/rig/simulator/scenes"
)

type sweepCommand struct {
	Speech  string   `type:"existingdir" placeholder:"DIR" help:"A folder with one FLAC or WAV clip a voice. Without it, voices are synthetic."`
	Seed    []uint64 `default:"301,302,303,304" help:"The seeds of the rooms."`
	Seconds float64  `default:"40" help:"The length of each meeting."`
}

// condition is one change to the usual meeting.
type condition struct {
	name  string
	apply func(*simulator.Scene)
}

// usual has a T60 of 0.45 s, noise 25 dB under the speech, and four wall pairs.
func usual(s *simulator.Scene) {
	s.T60, s.SNR, s.Noises, s.Camera, s.Array = 0.45, 25, nil, nil, simulator.WallPairs(s.Size, 4)
}

func conditions() (all []condition) {
	for _, t60 := range []float64{0.2, 0.45, 0.7, 0.9} {
		all = append(all, condition{fmt.Sprintf("T60 %v s", t60), func(s *simulator.Scene) { s.T60 = t60 }})
	}
	for _, snr := range []float64{30, 20, 10, 5, 0} {
		all = append(all, condition{fmt.Sprintf("Noise %v dB under", snr), func(s *simulator.Scene) { s.SNR = snr }})
	}
	for _, pairs := range []int{1, 2, 3, 6, 8} {
		all = append(all, condition{fmt.Sprintf("%d microphones in wall pairs", 2*pairs), func(s *simulator.Scene) { s.Array = simulator.WallPairs(s.Size, pairs) }})
	}
	middle := func(s *simulator.Scene, height float64) r3.Vec {
		return r3.Vec{X: s.Table.Center().X, Y: s.Table.Center().Y, Z: height}
	}
	return append(all,
		condition{"4 in pairs on adjacent walls", func(s *simulator.Scene) {
			s.Array.Microphones, s.Array.Pairs = append(s.Array.Microphones[:2], s.Array.Microphones[4:6]...), s.Array.Pairs[:2]
		}},
		condition{"8 in wall pairs 2.5 m high", func(s *simulator.Scene) {
			for m := range s.Array.Microphones {
				s.Array.Microphones[m].Z = 2.5
			}
		}},
		condition{"4 on the table, 6 cm across", func(s *simulator.Scene) { s.Array = simulator.Ring(middle(s, 0.78), 0.032, 4) }},
		condition{"4 on the ceiling, 6 cm across", func(s *simulator.Scene) { s.Array = simulator.Ring(middle(s, s.Size.Z-0.03), 0.032, 4) }},
		condition{"16 on the ceiling, 50 cm across", func(s *simulator.Scene) { s.Array = simulator.Ring(middle(s, s.Size.Z-0.03), 0.25, 16) }})
}

func (c sweepCommand) Run(ctx context.Context) error {
	clips, err := rig.Clips(ctx, c.Speech)
	if err != nil {
		return err
	}
	kind, _ := scenes.Lookup("meeting")
	kind.Seconds = c.Seconds
	heading("Condition", "Within 0.3 m (%)", "Median (m)", "Within 2 `sigma` (%)", "Within 10° (%)", "Missed (%)", "`confidence`")
	for _, condition := range conditions() {
		var all tally
		for _, seed := range c.Seed {
			scene := kind.Draw(seed, clips)
			usual(&scene)
			condition.apply(&scene)
			scene.Array.SurveyError = 0.01
			if err := all.add(scene); err != nil {
				return err
			}
		}
		all.print(condition.name)
	}
	return nil
}

// tally joins several scenes end to end.
type tally struct {
	truth  []scoring.Truth
	frames []fusion.Frame
}

func (t *tally) add(scene simulator.Scene) error {
	room, err := rig.Room(scene)
	if err != nil {
		return err
	}
	room.Evidence = fusion.Array
	out := rig.Run(scene, room)
	for i, result := range out.Results {
		frame, truth := result.Frame, rig.Truth(room, out.Truth[i])
		frame.T = float64(len(t.frames)+1) * fusion.FramePeriod
		truth.T = frame.T
		t.frames, t.truth = append(t.frames, frame), append(t.truth, truth)
	}
	return nil
}

func (t *tally) print(name string) {
	const settling = 5 // frames after a change of turn, which no figure counts
	var spoken, confidence, placed, covered float64
	for i, frame := range t.frames {
		truth := t.truth[i]
		if !frame.Speaking || truth.Speaker == "" || truth.Speaker != t.truth[max(i-settling, 0)].Speaker {
			continue
		}
		spoken, confidence = spoken+1, confidence+frame.Confidence
		if frame.X.Known {
			placed++
			if math.Hypot(frame.X.Value-truth.X.Value, frame.Y.Value-truth.Y.Value) <= 2*frame.Sigma.Value {
				covered++
			}
		}
	}
	f := scoring.Score(t.truth, t.frames, nil, nil)
	f.PositionMetres.Known = f.PositionMetres.Known && f.PositionMetres.Value < 100
	row(name, cell("%.0f", f.PositionOK), cell("%.2f", f.PositionMetres), cell("%.0f", fusion.Measure{Value: 100 * covered / placed, Known: placed > 0}),
		cell("%.0f", f.AzimuthOK), cell("%.1f", f.MissedSpeech), fmt.Sprintf("%.2f", confidence/spoken))
}
