package check

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	"talkerd/config"
	"talkerd/fusion"
	"talkerd/internal/human"
	"talkerd/internal/pipeline"
	"talkerd/internal/vision/camera"
)

const (
	// poorResidual, in picture widths, is more than careful clicks leave, and a third of a distant person's width.
	poorResidual = 0.015
	// leastRate is the fewest pictures a second in which speech can be seen.
	leastRate = 5
	// sameShape is the share by which rounding to whole pixels may change a picture's aspect.
	sameShape = 0.02
)

// calibration judges the camera's pose without a picture.
func calibration(sensing pipeline.Room) Finding {
	switch {
	case !sensing.Cues().Has(fusion.VideoCues):
		return found(Warning, "landmarks", "the camera is not used; add cca or eigenblob to fusion.evidence")
	case sensing.Calibration != nil:
		return pose(sensing, sensing.Calibration.Likely())
	case len(sensing.Array.Microphones) == 1:
		return found(OK, "landmarks", "none are given, and one microphone needs none")
	default:
		return found(Warning, "landmarks", "none are given, so the picture cannot be matched to the microphones; add camera.landmarks, which the dashboard lets you click")
	}
}

func pose(sensing pipeline.Room, model camera.Model) Finding {
	at := model.Position
	text := fmt.Sprintf("the camera is at (%.1f, %.1f, %.1f) and sees %.0f degrees across", at.X, at.Y, at.Z, model.FOV())
	if misses := sensing.Calibration.Misses(model); len(misses) > 0 {
		residual := sensing.Calibration.Residual(model)
		if text += fmt.Sprintf(", with a residual of %.1f%% of the picture's width", 100*residual); residual > poorResidual {
			return found(Warning, "landmarks", "%s; measure and click landmark %d again, which misses most, and turn on the camera's lens correction",
				text, slices.Index(misses, slices.Max(misses))+1)
		}
	}
	if sensing.Area != nil {
		middle := sensing.Area.Bounds().Center()
		if seen, ahead := model.Project(r3.Vec{X: middle.X, Y: middle.Y, Z: human.SeatedMouth}); !ahead || min(seen.X, seen.Y) < 0 || max(seen.X, seen.Y) > 1 {
			return found(Warning, "landmarks", "%s, but not the middle of room.area; check the camera's aim, and its place in the room file", text)
		}
	}
	return Finding{OK, "landmarks", text}
}

// pictures judges what the camera sent.
func (s *samples) pictures(room *config.Room) []Finding {
	if s.cameraErr != nil {
		return []Finding{found(Failed, "camera", "%v", s.cameraErr)}
	}
	finding := found(OK, "camera", "sends %.0f pictures a second, of the 10 that are used", s.rate)
	switch {
	case s.rate < leastRate:
		finding.Verdict, finding.Text = Warning, finding.Text+"; raise the stream's frame rate to 10 or more, or choose a smaller stream"
	case s.videoFault != "":
		finding = found(Warning, "camera", "%s; see to the light and the mount, or talkers are followed by sound alone", s.videoFault)
	}
	findings := []Finding{finding}
	// The picture's shape may not be the one that the landmarks alone suggested.
	if c := room.Sensing.Calibration; c != nil {
		model := c.Model(s.aspect)
		if math.Abs(model.Aspect/s.aspect-1) > sameShape {
			findings = append(findings, found(OK, "landmarks", "the picture is coded %.2f times as wide as high, but they show a view of %.2f, which is used", s.aspect, model.Aspect))
		}
		if again := pose(room.Sensing, model); again != calibration(room.Sensing) {
			again.Text = "in the real picture, " + again.Text
			findings = append(findings, again)
		}
	}
	return findings
}
