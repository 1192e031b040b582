package array

import (
	"testing"

	"gonum.org/v1/gonum/spatial/r3"
)

func TestAnUprightPresetKeepsItsHandedness(t *testing.T) {
	board, _ := LookupPreset("minidsp-uma-16")
	// On the wall y = 0, facing +y, whoever looks at it has -x on their right. Channel 9 is at the top right.
	want := r3.Vec{X: 3 - 0.063, Z: 1.5 + 0.063}
	if got := board.Stand(r3.Vec{X: 3, Z: 1.5}, 90)[8]; got.Channel != 9 || r3.Norm(r3.Sub(got.Position, want)) > 1e-9 {
		t.Errorf("got %+v, not channel 9 at %v", got, want)
	}
}
