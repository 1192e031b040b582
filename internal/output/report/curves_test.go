package report

import (
	"bytes"
	"encoding/xml"
	"testing"

	"talkerd/internal/command/scoring"
)

func TestCurvesAreDrawnOnTheirAxes(t *testing.T) {
	var data bytes.Buffer
	if err := Curves(&data, []scoring.Point{{Precision: 10, Recall: 100}, {Threshold: 0.5, Precision: 100, Recall: 20, HitRatio: 90}}); err != nil {
		t.Fatal(err)
	}
	var drawing struct {
		Lines []struct {
			Points string `xml:"points,attr"`
		} `xml:"g>polyline"`
	}
	if err := xml.Unmarshal(data.Bytes(), &drawing); err != nil {
		t.Fatal(err)
	}
	if len(drawing.Lines) != 2 || drawing.Lines[0].Points != "300,270 60,0 " || drawing.Lines[1].Points != "0,300 150,30 " {
		t.Errorf("the lines are %+v", drawing.Lines)
	}
}
