package fusion

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r2"

	"talkerd/array"
	"talkerd/ekf"
	"talkerd/floor"
)

const (
	// areaGrace is how far, in metres, a talker may be measured outside the area and still be in it.
	areaGrace = 0.1
	// surelyOutside is how far is too far, whatever the sigma. That grows with the range, and would be small for a talker inside.
	surelyOutside = 1.5
	// sightGrace is how far, in metres, someone may be seen outside the area and still be in it, and
	// sightWidth how many degrees off a bearing they may be seen and still be its source.
	sightGrace, sightWidth = 0.3, 12.0
)

// wanted reports whether speech from a track is to be reported. A place must be outside the area by
// more than twice its sigma not to be. A bearing is judged by the people seen on it, or with nobody there, by the zones that it points at.
func (a *Attention) wanted(track *ekf.Track, people []r2.Vec) bool {
	place := a.Place(track)
	if a.observes == array.Position {
		place.Located = true
		return a.admits(place, min(areaGrace+2*track.Sigma, surelyOutside))
	}
	if !place.Azimuth.Known {
		return true
	}
	seen := false
	for _, person := range people {
		if math.Abs(floor.Turn(track.Azimuth, floor.Azimuth(a.centroid, person))) < sightWidth {
			if seen = true; a.admits(Place{Point: person, Located: true, Azimuth: place.Azimuth}, sightGrace) {
				return true
			}
		}
	}
	return !seen && !a.zones.Ignores(place, 0) && !slices.ContainsFunc(a.zones, func(z Zone) bool {
		return z.Ignore && z.Area.Crossed(a.centroid, track.Azimuth)
	})
}

// admits reports whether a place is within grace metres of the area, and in no ignore zone.
// One that strays past the edge of the area is taken to be in any ignore zone at that edge.
func (a *Attention) admits(place Place, grace float64) bool {
	beyond := 0.0
	if a.area != nil {
		beyond = max(a.area.Distance(place.Point), 0)
	}
	return beyond <= grace && !a.zones.Ignores(place, beyond)
}
