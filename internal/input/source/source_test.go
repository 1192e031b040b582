package source

import (
	"errors"
	"io"
	"math/rand/v2"
	"testing"
	"testing/synctest"
	"time"

	"talkerd/internal/rig/testrig"
)

func TestCaptureTimesFollowTheHostWhateverTheSourcesClockDoes(t *testing.T) {
	for name, c := range map[string]struct {
		stamp     func(taken time.Duration) time.Duration
		tolerance time.Duration
	}{
		"is hours off":               {func(d time.Duration) time.Duration { return d + 5*time.Hour }, 30 * time.Millisecond},
		"drifts 100 ppm":             {func(d time.Duration) time.Duration { return d + d/10000 }, 30 * time.Millisecond},
		"claims 25 fps and sends 21": {func(d time.Duration) time.Duration { return d * 21 / 25 }, 150 * time.Millisecond},
		"starts again each minute":   {func(d time.Duration) time.Duration { return d % time.Minute }, 30 * time.Millisecond},
	} {
		clock := NewClock(t.Context())
		random, began := rand.New(rand.NewPCG(1, 2)), time.Unix(1e9, 0)
		for taken := time.Duration(0); taken < time.Hour; taken += 40 * time.Millisecond {
			// Each keyframe holds up the frames behind it.
			delay := max(200*time.Millisecond-(taken+time.Second)%(2*time.Second), time.Duration(random.Int64N(30e6)))
			if off := clock.Captured(c.stamp(taken), began.Add(taken+delay)).Sub(began) - taken; off.Abs() > c.tolerance {
				t.Fatalf("with a clock that %s, the frame at %v is dated %v off", name, taken, off)
			}
		}
	}
}

func TestDriftIsMeasuredThroughJitter(t *testing.T) {
	var offset time.Duration
	var drift float64
	clock := NewClock(WithTrace(t.Context(), Trace{Clock: func(o time.Duration, d float64) { offset, drift = o, d }}))
	random, began := rand.New(rand.NewPCG(1, 2)), time.Unix(1e9, 0)
	for taken := time.Duration(0); taken < time.Hour; taken += 40 * time.Millisecond {
		clock.Captured(5*time.Hour+taken+taken/10000, began.Add(taken+time.Duration(random.Int64N(30e6))))
	}
	if (offset-360*time.Millisecond).Abs() > 15*time.Millisecond || drift < 95e-6 || drift > 105e-6 {
		t.Errorf("an hour at 100 ppm fast gave %v and %.0f ppm", offset, drift*1e6)
	}
}

func TestASourceIsGivenUpOnlyWhenItFallsSilent(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, watchdog := Watch(t.Context(), StartLimit)
		defer watchdog.Stop()
		began := time.Now()
		for range 30 {
			time.Sleep(2 * time.Second)
			watchdog.Expect(SilenceLimit)
		}
		<-ctx.Done()
		if lasted := time.Since(began); lasted != time.Minute+SilenceLimit {
			t.Errorf("a minute of data lasted %v", lasted)
		}
		testrig.WantError(t, Failure(ctx, "the camera", io.ErrClosedPipe), "the camera: no data is coming", "connected")
	})
}

func TestALiveSourceNeverEndsAsARecordingDoes(t *testing.T) {
	if err := Failure(t.Context(), "the stream", io.EOF); err == nil || errors.Is(err, io.EOF) {
		t.Errorf("got %v", err)
	}
}

func TestANameKeepsNoSecretOfItsAddress(t *testing.T) {
	for address, want := range map[string]string{
		"rtsp://me:secret@camera.example:554/user=me&password=secret?key=secret": "rtsp://camera.example:554",
		"/dev/video0": "/dev/video0",
	} {
		if got := Name(address); got != want {
			t.Errorf("%s is called %s", address, got)
		}
	}
}

func TestTooFewChannelsAreExplained(t *testing.T) {
	preset := Channels{Highest: 5, Preset: "respeaker-usb-v2"}
	testrig.WantError(t, preset.Check("the card", 1), "the card offers 1 channel,", "needs the 6", "firmware")
	testrig.WantError(t, Channels{Highest: 8}.Check("a.wav", 2), "a.wav offers 2 channels", "uses channel 8")
	if err := preset.Check("the card", 6); err != nil {
		t.Error(err)
	}
}
