package e2e

import (
	"net/http"
	"testing"

	"talkerd/internal/rig/simulator"
	"talkerd/internal/rig/simulator/rig"
	"talkerd/internal/rig/testrig"
	"talkerd/internal/rig/testrig/mosquitto"
)

const picturesReceived, picturesDropped = `source_frames_total{source="video"}`, `source_dropped_frames_total{source="video"}`

// filmed is a room in which one of two people talks all the time, so that any part of its video fits any part of its sound.
func filmed(t *testing.T) (*room, *testrig.SoundCard) {
	t.Helper()
	scene := twoSeats(6, []simulator.Span{{End: 6}}, nil)
	scene.Camera = simulator.WallCamera(scene.Size)
	r := newRoom(t, scene)
	card := r.useCard()
	card.Loop(r.path(rig.SoundName))
	return r, card
}

// wantTalkerFramed checks the next so many positions.
func (r *room) wantTalkerFramed(positions int) {
	r.t.Helper()
	had := len(r.inbox.Payloads("position"))
	mosquitto.Eventually(r.t, "positions come", func() bool { return len(r.inbox.Payloads("position")) >= had+positions })
	wantPositions(r.t, r.inbox.Payloads("position")[had:])
}

func TestAWrongCameraPasswordIsReportedAndEventsGoOn(t *testing.T) {
	t.Parallel()
	r, card := filmed(t)
	r.useCamera(testrig.CameraOptions{})
	write(t, r.path("camera.secret"), testrig.CameraPassword+"x")
	daemon := r.run(append(card.Env, "TALKERD_LOG_LEVEL=debug")...)
	r.inbox.Await("status", "camera.password_file")
	r.inbox.Await("zone/window", "ON")
	daemon.wantHealth(http.StatusOK)
	daemon.wantNoPassword(r.inbox)
	daemon.stop()
}

func TestAChangeOfResolutionMovesNoPositionOrBox(t *testing.T) {
	t.Parallel()
	r, card := filmed(t)
	scaled := func(size string) string {
		return testrig.File(t, "scaled.y4m", "-i", r.path(rig.VideoName), "-s", size)
	}
	camera := r.useCamera(testrig.CameraOptions{Videos: []string{scaled("320x180"), scaled("640x360")}})
	daemon := r.run(card.Env...)
	daemon.awaitMetric(picturesReceived, 1)
	camera.Rewind()
	for range 3 { // the first size, the change, and the second
		r.wantTalkerFramed(40)
	}
	if failures := daemon.metric(`failures_total{part="video"}`); failures > 0 {
		t.Errorf("the video failed %g times", failures)
	}
	daemon.stop()
}

func TestAFrozenPictureAndASilentSocketAreReportedAndEventsGoOn(t *testing.T) {
	t.Parallel()
	r := newRoom(t, exchange())
	still := testrig.File(t, "still.y4m", "-i", r.path(rig.VideoName), "-vf", "loop=loop=9:size=1", "-frames:v", "10")
	card, camera := r.useCard(), r.useCamera(testrig.CameraOptions{Videos: []string{still}})
	card.Loop(r.path(rig.SoundName))
	daemon := r.run(card.Env...)
	r.inbox.Await("status", `"video":"degraded","video_reason":"the picture is frozen`)
	r.awaitEvent()

	camera.Freeze(true)
	r.inbox.Await("status", `"video":"offline"`)
	r.awaitEvent()
	daemon.wantHealth(http.StatusOK)
	camera.Freeze(false)
	daemon.awaitMore(picturesReceived, 10)
	daemon.stop()
}

// The rig's timestamps are half a day from zero, and wrap round.
func TestACameraThatClaims25FramesAndSends21StaysPairedWithTheSound(t *testing.T) {
	t.Parallel()
	r, card := filmed(t)
	claimed := testrig.File(t, "claimed.y4m", "-i", r.path(rig.VideoName), "-vf", "fps=21,setpts=N/25/TB", "-r", "25")
	r.useCamera(testrig.CameraOptions{Videos: []string{claimed}, Pace: 21.0 / 25})
	daemon := r.run(card.Env...)
	// By then, pictures dated by their timestamps would all be too old to use.
	mosquitto.Eventually(t, "the camera's clock is 2.5 s behind", func() bool {
		return daemon.metric(`source_clock_offset_seconds{source="video"}`) < -2.5
	})
	used := func() float64 { return daemon.metric(picturesReceived) - daemon.metric(picturesDropped) }
	before := used()
	r.wantTalkerFramed(40)
	if paired := used() - before; paired < 15 {
		t.Errorf("%g pictures were paired with 4 s of sound", paired)
	}
	if drift := daemon.metric(`source_clock_drift_ratio{source="video"}`); drift < -0.22 || drift > -0.1 {
		t.Errorf("the drift is %.3f, want -0.16", drift)
	}
	daemon.stop()
}
