package report

import (
	"fmt"
	"math"
	"strings"

	"gonum.org/v1/gonum/spatial/r2"

	"talkerd/floor"
	"talkerd/fusion"
)

const (
	planWidth  = 700.0 // units of the drawing across the room's longer side
	planMargin = 0.45  // metres round everything
	rayLength  = 1.6   // metres at which a bearing or a sector is drawn
)

// A plan is the floor seen from above, in the drawing's units with y down.
type plan struct {
	Width, Height int
	Grid, Area    string // paths
	Camera        string // path
	Zones         []zoneShape
	Microphones   []dot
	Tracks        []track
	// Pitch is the side of the grid's squares, in metres.
	Pitch int
	// Bearings says that some speaker has only a direction.
	Bearings bool

	corner r2.Vec // the room's point at the top left
	scale  float64
}

type dot struct{ X, Y, R int }

type zoneShape struct {
	Name, Path string
	Label      dot
	Ignore     bool
}

// plan returns the floor plan, or nil if nobody was located.
func (r *Report) plan(rows []row) *plan {
	if len(r.fixes) == 0 {
		return nil
	}
	centre := floor.Below(r.room.Array.Centroid)
	everything := append(floor.Polygon{}, r.room.Area...)
	for _, m := range r.room.Array.Microphones {
		everything = append(everything, floor.Below(m.Position))
	}
	for _, zone := range r.room.Zones {
		everything = append(everything, outline(zone, centre)...)
	}
	camera := r.cameraOutline()
	everything = append(everything, camera...)
	var visits []visited
	for _, row := range rows {
		v := visit(r.fixes, row, centre)
		visits, everything = append(visits, v), append(everything, v.extent()...)
	}

	p := newPlan(everything.Bounds())
	p.Area, p.Camera = p.closed(r.room.Area), p.closed(camera)
	for _, zone := range r.room.Zones {
		corners := outline(zone, centre)
		bounds := corners.Bounds()
		p.Zones = append(p.Zones, zoneShape{zone.Name, p.closed(corners), p.at(r2.Vec{X: bounds.Center().X, Y: bounds.Min.Y}), zone.Ignore})
	}
	for _, m := range r.room.Array.Microphones {
		p.Microphones = append(p.Microphones, p.at(floor.Below(m.Position)))
	}
	for i, v := range visits {
		if len(v.cells) > 0 {
			p.Tracks, p.Bearings = append(p.Tracks, p.track(v, rows[i], centre)), p.Bearings || !v.located
		}
	}
	return p
}

// newPlan returns an empty grid round bounds.
func newPlan(bounds r2.Box) *plan {
	low, high := r2.Sub(bounds.Min, r2.Vec{X: planMargin, Y: planMargin}), r2.Add(bounds.Max, r2.Vec{X: planMargin, Y: planMargin})
	longer := max(high.X-low.X, high.Y-low.Y)
	p := &plan{corner: r2.Vec{X: low.X, Y: high.Y}, scale: planWidth / longer, Pitch: 1 + int(longer/25)}
	far, pitch := p.at(r2.Vec{X: high.X, Y: low.Y}), float64(p.Pitch)
	p.Width, p.Height = far.X, far.Y
	for x := pitch * math.Ceil(low.X/pitch); x < high.X; x += pitch {
		p.Grid += p.line(r2.Vec{X: x, Y: low.Y}, r2.Vec{X: x, Y: high.Y})
	}
	for y := pitch * math.Ceil(low.Y/pitch); y < high.Y; y += pitch {
		p.Grid += p.line(r2.Vec{X: low.X, Y: y}, r2.Vec{X: high.X, Y: y})
	}
	return p
}

func (p *plan) at(point r2.Vec) dot {
	return dot{X: int(math.Round((point.X - p.corner.X) * p.scale)), Y: int(math.Round((p.corner.Y - point.Y) * p.scale))}
}

// line returns the path through points.
func (p *plan) line(points ...r2.Vec) string {
	var path strings.Builder
	for i, point := range points {
		d := p.at(point)
		fmt.Fprintf(&path, "%c%d %d", "ML"[min(i, 1)], d.X, d.Y)
	}
	return path.String()
}

func (p *plan) closed(corners floor.Polygon) string {
	if len(corners) == 0 {
		return ""
	}
	return p.line(corners...) + "Z"
}

// outline returns a zone's area, or its sector round centre.
func outline(zone fusion.Zone, centre r2.Vec) floor.Polygon {
	if len(zone.Area) > 0 {
		return zone.Area
	}
	const steps = 24
	sweep := 360 - math.Mod(zone.Azimuth[0]-zone.Azimuth[1]+720, 360)
	corners := floor.Polygon{centre}
	for i := range steps + 1 {
		corners = append(corners, r2.Add(centre, r2.Scale(1.3*rayLength, floor.Heading(zone.Azimuth[0]+sweep*float64(i)/steps))))
	}
	return corners
}

// cameraOutline returns a small wedge that opens as the camera sees, or nil.
func (r *Report) cameraOutline() floor.Polygon {
	const depth = 0.35 // metres
	if r.room.Calibration == nil || r.album.first == nil {
		return nil
	}
	model := r.room.Calibration.Model(r.album.first.Aspect)
	apex, facing := floor.Below(model.Position), floor.Azimuth(r2.Vec{}, floor.Below(model.Forward))
	return floor.Polygon{
		apex,
		r2.Add(apex, r2.Scale(depth, floor.Heading(facing-model.FOV()/2))),
		r2.Add(apex, r2.Scale(depth, floor.Heading(facing+model.FOV()/2))),
	}
}
