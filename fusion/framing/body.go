package framing

import (
	"math"

	"gonum.org/v1/gonum/spatial/r3"

	"talkerd/internal/human"
	"talkerd/internal/vision/camera"
	"talkerd/internal/vision/head"
	"talkerd/picture"
)

const (
	// A body with its gestures reaches halfWidth to each side, and crown above the
	// mouth. Someone seated is framed to the table or lap, lapBelow the mouth. All in metres.
	halfWidth, crown, lapBelow = 0.34, 0.22, 0.55
	// leastInView is the share of a body that must be in the picture for it to be framed.
	leastInView = 0.25
	// An edge of the box rests until it is slack out, as a share of the box's size, and then closes in by followGain a frame.
	slack, followGain = 0.04, 0.6
	// sameShot is the overlap below which the box cuts to a new place instead of gliding there.
	sameShot = 0.3
)

var wholePicture = picture.Box{0, 0, 1, 1}

// projectBody returns the box round the body whose mouth is there, or an empty one if that is behind the camera.
func projectBody(model camera.Model, mouth r3.Vec) picture.Box {
	bottom := mouth.Z - lapBelow
	if mouth.Z > human.MouthHeight { // they stand
		bottom = 0
	}
	box := picture.Box{math.Inf(1), math.Inf(1), math.Inf(-1), math.Inf(-1)}
	for _, z := range [...]float64{bottom, mouth.Z + crown} {
		for _, side := range [...]float64{-halfWidth, halfWidth} {
			at, ok := model.Project(r3.Add(r3.Vec{X: mouth.X, Y: mouth.Y, Z: z}, r3.Scale(side, model.Right)))
			if !ok {
				return picture.Box{}
			}
			box = box.Union(picture.Box{at.X, at.Y, at.X, at.Y})
		}
	}
	// From overhead, a body is no thinner than it is wide.
	grow := max(halfWidth*model.Focal*model.Aspect/model.Depth(mouth)*math.Abs(model.Forward.Z)-(box[3]-box[1])/2, 0)
	return picture.Box{box[0], box[1] - grow, box[2], box[3] + grow}
}

// projectHead returns the box round the head whose mouth is there.
func projectHead(model camera.Model, mouth r3.Vec) picture.Box {
	at, ok := model.Project(mouth)
	if !ok {
		return picture.Box{}
	}
	width := model.Focal * head.Metres / model.Depth(mouth)
	return picture.Box{at.X, at.Y, at.X + width, at.Y + width*model.Aspect}.Part(-0.5, -head.MouthRow, 0.5, 1-head.MouthRow)
}

// visible returns the part of body that is in the picture, or an empty box if that is too little.
func visible(body picture.Box) picture.Box {
	if part := body.Intersect(wholePicture); part.Area() > leastInView*body.Area() {
		return part
	}
	return picture.Box{}
}

// steady returns the box to show after shown, when the talker is in target.
func steady(shown, target picture.Box) picture.Box {
	if shown.IoU(target) < sameShot {
		return target
	}
	for i := range shown {
		off, rest := target[i]-shown[i], slack*(target[2+i%2]-target[i%2])
		shown[i] += followGain * (off - min(max(off, -rest), rest))
	}
	return shown
}
