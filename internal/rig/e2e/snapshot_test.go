package e2e

import (
	"image/jpeg"
	"net/http"
	"strings"
	"testing"

	"talkerd/internal/rig/simulator"
)

func TestASnapshotMarksEachNewTurnAndOpensNoPage(t *testing.T) {
	t.Parallel()
	scene := twoSeats(9, []simulator.Span{{Start: 2, End: 4}}, []simulator.Span{{Start: 6, End: 8}})
	scene.Camera = simulator.WallCamera(scene.Size)
	r := newRoom(t, scene)
	r.mqtt += "\n  snapshot: true"
	daemon := r.run()
	if status, _ := daemon.get("/api/picture.jpg"); status != http.StatusForbidden {
		t.Errorf("without http.picture, the picture gave %d", status)
	}
	daemon.wantExit(0)
	r.inbox.Await("available", "offline")

	snapshots := 0
	for _, message := range r.inbox.Messages() {
		if message.Topic != "snapshot" {
			continue
		}
		snapshots++
		if shape, err := jpeg.DecodeConfig(strings.NewReader(message.Payload)); err != nil || shape.Width != 640 || shape.Height != 360 || message.QoS != 0 {
			t.Errorf("a snapshot at QoS %d is %+v (%v)", message.QoS, shape, err)
		}
	}
	if turns := len(turns(t, r.inbox.Events())); snapshots == 0 || snapshots > turns {
		t.Errorf("%d turns had %d snapshots", turns, snapshots)
	}
	late := r.broker.Subscribe("den")
	late.Send("marker", "after all that is retained", false)
	late.Await("marker", "after")
	if late.Latest("snapshot") != "" {
		t.Error("the broker kept a snapshot")
	}
}
