package resect

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/spatial/r3"

	"talkerd/array"
)

// describe puts each slip of a fit into words.
func (p *problem) describe(g *array.Geometry, f *fit) []string {
	slips, x := rewiring(g, f.hypothesis), p.slips(f)
	for part, places := range p.parts {
		name := "the array"
		if part != whole {
			name = "the mount of " + channelsAt(g, f.hypothesis, places)
		}
		switch angle := degrees(x[perPart*part+yaw]); {
		case f.mirrored.has(part):
			slips = append(slips, fmt.Sprintf("%s is mirrored, in a line at an azimuth of %.0f degrees", name, math.Mod(math.Round(angle/2)+180, 180)))
		case f.turned.has(part) && angle < 0:
			slips = append(slips, fmt.Sprintf("%s is turned %.0f degrees clockwise", name, -angle))
		case f.turned.has(part):
			slips = append(slips, fmt.Sprintf("%s is turned %.0f degrees counter-clockwise", name, angle))
		}
		if offset := shift(x, perPart*part); offset != (r3.Vec{}) {
			slips = append(slips, fmt.Sprintf("%s is off by [%+.2f, %+.2f, %+.2f] m", name, offset.X, offset.Y, offset.Z))
		}
	}
	return slips
}

// summary is a fit's slips as one clause.
func (p *problem) summary(g *array.Geometry, f *fit) string {
	slips := p.describe(g, f)
	for _, spot := range p.strayed(f) {
		slips = append(slips, fmt.Sprintf("the talker was not at spot %d", spot+1))
	}
	return cmp.Or(strings.Join(slips, " and "), "the room file is right")
}

func rewiring(g *array.Geometry, s hypothesis) (slips []string) {
	for m, microphone := range g.Microphones {
		switch place := int(s.place[m]); {
		case int(s.place[place]) != m:
			slips = append(slips, fmt.Sprintf("channel %d is the microphone listed as channel %d", microphone.Channel, g.Microphones[place].Channel))
		case g.Microphones[place].Channel > microphone.Channel:
			slips = append(slips, fmt.Sprintf("channels %d and %d are swapped", microphone.Channel, g.Microphones[place].Channel))
		}
	}
	return slips
}

// channelsAt names the channels whose microphones are at some of the stated places.
func channelsAt(g *array.Geometry, s hypothesis, places []int) string {
	var channels []string
	for m, microphone := range g.Microphones {
		if slices.Contains(places, int(s.place[m])) {
			channels = append(channels, strconv.Itoa(microphone.Channel))
		}
	}
	if len(channels) == 1 {
		return "channel " + channels[0]
	}
	return "channels " + strings.Join(channels[:len(channels)-1], ", ") + " and " + channels[len(channels)-1]
}
