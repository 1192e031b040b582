package calibrate

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats/scalar"
	"gonum.org/v1/gonum/spatial/r3"

	"talkerd/array"
	"talkerd/array/resect"
	"talkerd/config"
)

// correct writes a solution into the room's file. A preset stays one unless its channels were swapped.
func correct(draft *config.Draft, room *config.Room, solution resect.Solution) {
	switch {
	case len(solution.Slips) == 0:
	case room.Array.Preset == "":
		for m, microphone := range solution.Microphones {
			draft.Set(fmt.Sprintf("array.microphones.%d.position", m+1), point(microphone.Position))
		}
		if solution.Rewired != nil {
			correctPairs(draft, room.Array.Pairs, solution)
		}
	case solution.Rewired == nil:
		correctPreset(draft, room.Array, solution)
	default:
		listMicrophones(draft, solution.Microphones, room.Sensing.Reference)
	}
}

// correctPairs has the pairs follow their microphones to other channels. If it was the
// list of microphones that had the wrong channels, the pairs are closer as they stand.
func correctPairs(draft *config.Draft, stated [][2]int, solution resect.Solution) {
	var rewired [][2]int
	for _, pair := range stated {
		rewired = append(rewired, [2]int{solution.Rewired[pair[0]], solution.Rewired[pair[1]]})
	}
	if width(rewired, solution.Microphones) < width(stated, solution.Microphones) {
		draft.Set("array.pairs", rewired)
	}
}

// width returns the sum of the pairs' spacings.
func width(pairs [][2]int, microphones []array.Microphone) (metres float64) {
	at := func(channel int) r3.Vec {
		return microphones[slices.IndexFunc(microphones, func(m array.Microphone) bool { return m.Channel == channel })].Position
	}
	for _, pair := range pairs {
		metres += r3.Norm(r3.Sub(at(pair[0]), at(pair[1])))
	}
	return metres
}

func correctPreset(draft *config.Draft, stated config.Array, solution resect.Solution) {
	// A board that is turned over, or round, shows its mirror image.
	if solution.Mirrored && stated.Upright {
		stated.Yaw = 180 - stated.Yaw
	} else if solution.Mirrored {
		stated.Yaw = -stated.Yaw
		facing := "down"
		if stated.FacesDown {
			facing = "up"
		}
		draft.Set("array.facing", facing)
	}
	draft.Set("array.yaw", int(math.Round(stated.Yaw+solution.Yaw)+720)%360)
	draft.Set("array.position", point(r3.Add(stated.Position, solution.Shift)))
}

func listMicrophones(draft *config.Draft, microphones []array.Microphone, reference int) {
	type entry struct {
		Channel  int
		Position [3]float64
	}
	var list []entry
	for _, microphone := range microphones {
		list = append(list, entry{microphone.Channel, point(microphone.Position)})
	}
	draft.Remove("array.preset", "array.position", "array.yaw", "array.facing")
	draft.Set("array.microphones", list)
	if reference != 0 {
		draft.Set("array.reference", reference)
	}
}

// point rounds to a tenth of a millimetre, which keeps a small board's shape.
func point(p r3.Vec) [3]float64 {
	const decimals = 4
	return [3]float64{scalar.Round(p.X, decimals), scalar.Round(p.Y, decimals), scalar.Round(p.Z, decimals)}
}
