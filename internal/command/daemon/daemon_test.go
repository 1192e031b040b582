package daemon

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/prometheus/client_golang/prometheus/testutil"
	"go.uber.org/goleak"

	"talkerd/array"
	"talkerd/config"
	"talkerd/fusion"
	"talkerd/internal/input/pcm"
	"talkerd/internal/input/source"
	"talkerd/internal/output/mqtt"
	"talkerd/internal/pipeline"
	"talkerd/internal/rig/testrig/mosquitto"
	"talkerd/picture"
)

// stalledCamera is connected and sends nothing.
type stalledCamera struct{}

func (stalledCamera) Run(ctx context.Context, _ func(*picture.Picture, time.Time)) error {
	<-ctx.Done()
	return ctx.Err()
}

// silentRecording is so many blocks of zeros, all at once.
type silentRecording int

func (r silentRecording) Run(_ context.Context, deliver func(source.Block)) error {
	for range r {
		deliver(source.Block{Samples: pcm.NewBlock(1), Captured: time.Now()})
	}
	return io.EOF
}

// connected returns a daemon whose test stands in for the pipeline, and its subscriber.
func connected(t *testing.T, log io.Writer) (*daemon, *mosquitto.Inbox) {
	t.Helper()
	broker, room := mosquitto.New(t), config.ForFile("", true)
	room.StateDir = t.TempDir()
	inbox := broker.Subscribe(room.Name)
	options := Options{Room: room, Camera: stalledCamera{}, Log: slog.New(slog.NewTextHandler(log, &slog.HandlerOptions{Level: slog.LevelWarn}))}
	d := assemble(options, mqtt.Broker{Address: "tcp://" + broker.Port().Address})
	var publishing sync.WaitGroup
	publishing.Go(func() { d.keepPublishing(t.Context(), "") })
	t.Cleanup(func() {
		publishing.Wait()
		d.journal.Close()
	})
	inbox.Await("available", "online")
	return d, inbox
}

func TestFaultsAreNamedWhileTheyLast(t *testing.T) {
	var log strings.Builder
	d, inbox := connected(t, &log)
	clipping := d.metrics.MicrophoneFault.WithLabelValues("1", "clipping")
	report := func(result pipeline.Result) {
		d.report(result, time.Now())
		d.video.delivered()
		d.inspect(true)
	}

	report(pipeline.Result{Faults: []array.Fault{{Channel: 1, Condition: array.Clipping}}, VideoFault: "the picture is dark"})
	inbox.Await("status", `"audio":"degraded","audio_reason":"channel 1 is clipping"`)
	inbox.Await("status", `"video":"degraded","video_reason":"the picture is dark"`)
	if text := log.String(); testutil.ToFloat64(clipping) != 1 || !strings.Contains(text, "channel 1 is clipping") || !strings.Contains(text, "is dark") {
		t.Errorf("the metric is %v, and the log has:\n%s", testutil.ToFloat64(clipping), text)
	}

	report(pipeline.Result{})
	inbox.Await("status", `"audio":"online"`)
	inbox.Await("status", `"video":"online"`)
	if testutil.ToFloat64(clipping) != 0 {
		t.Error("the metric outlasts the fault")
	}
}

func TestAMergeReachesTheSubscriberInItsPlace(t *testing.T) {
	d, inbox := connected(t, io.Discard)
	d.report(pipeline.Result{Events: []fusion.Event{
		{V: 1, Type: fusion.New, ID: "t1", Frame: fusion.Frame{Speaker: "a-2"}},
		{V: 1, Type: fusion.Merge, Frame: fusion.Frame{Speaker: "a-1"}, Merged: "a-2"},
		{V: 1, Type: fusion.End, ID: "t1", Frame: fusion.Frame{Speaker: "a-1"}},
	}}, time.Now())
	inbox.Await("events", `"type":"end"`)
	if events := inbox.Events(); len(events) != 3 || events[1].Seq != 2 || events[1].Speaker != "a-1" || events[1].Merged != "a-2" {
		t.Errorf("got %+v", events)
	}
}

func TestARecordingIsPlayedOutPastAStalledCameraAndNothingIsLeftRunning(t *testing.T) {
	room := config.ForFile("", true)
	broker := mosquitto.New(t)
	room.MQTT.Broker, room.HTTP.Listen, room.Camera.Live = "tcp://"+broker.Port().Address, freePort, true
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	options := Options{Room: room, Sound: silentRecording(10 * mostBlocks), Camera: stalledCamera{}, Log: slog.New(slog.DiscardHandler)}
	if err := Run(t.Context(), options); err != nil {
		t.Error(err)
	}
}

func TestRetriesSlowDownButNeverWaitOverFiveSeconds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, stop := context.WithTimeout(t.Context(), time.Hour)
		defer stop()
		var waits []time.Duration
		var last time.Time
		supervise(ctx, func(context.Context) error {
			if !last.IsZero() {
				waits = append(waits, time.Since(last))
			}
			return errors.New("absent")
		}, func(error) { last = time.Now() })
		if waits[0] > time.Second/2 || slices.Min(waits[10:]) < 2*time.Second || slices.Max(waits) > 5*time.Second {
			t.Errorf("the waits began %v, and the longest was %v", waits[:10], slices.Max(waits))
		}
	})
}
