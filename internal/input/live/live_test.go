package live

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"talkerd/config"
	"talkerd/internal/input/source"
	"talkerd/internal/rig/testrig"
	"talkerd/picture"
)

var quiet = slog.New(slog.DiscardHandler)

func serve(t *testing.T, handler http.HandlerFunc) string {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func TestARecordingPlaysInRealTimeWithItsPicturesInStep(t *testing.T) {
	t.Parallel()
	film := testrig.File(t, "film.mkv", "-f", "lavfi", "-i", "sine=d=5", "-f", "lavfi", "-i", testrig.Counter("320x180", 10, 50), "-c:a", "flac")
	sound, camera := Open(config.ForFile(film, true), quiet)
	var starts []time.Time // when the film began, by each picture
	ended := make(chan error)
	go func() {
		ended <- camera.Run(t.Context(), func(pic *picture.Picture, captured time.Time) {
			starts = append(starts, captured.Add(-time.Duration(testrig.CounterFrame(pic))*source.BlockTime))
		})
	}()
	var heard []time.Time
	err := sound.Run(t.Context(), func(block source.Block) {
		if heard = append(heard, block.Captured); block.Captured.After(time.Now()) {
			t.Error("a block came before its time")
		}
	})
	if filmErr := <-ended; !errors.Is(err, io.EOF) || !errors.Is(filmErr, io.EOF) || len(heard) != 50 || starts == nil {
		t.Fatalf("%d blocks ended with %v, and %d pictures with %v", len(heard), err, len(starts), filmErr)
	}
	for _, start := range starts {
		if off := heard[49].Sub(start) - 5*time.Second; off.Abs() > time.Millisecond {
			t.Errorf("a picture is %v off its sound", off)
		}
	}
}

func TestANetworkStreamGivesTheRoomsChannelsAndItsEndIsAFailure(t *testing.T) {
	t.Parallel()
	wav, err := os.ReadFile(testrig.File(t, "four.wav", "-f", "lavfi", "-i", "aevalsrc=0.125|0.25|0.375|0.5:d=1:s=16000"))
	if err != nil {
		t.Fatal(err)
	}
	address := serve(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(wav) })
	room := config.ForFile("", false)
	room.Array, room.Sensing.Reference = config.Array{Source: address + "/?key=secret", Live: true}, 3
	sound, _ := Open(room, quiet)
	blocks := 0
	err = sound.Run(t.Context(), func(block source.Block) {
		if blocks++; len(block.Samples) != 3 || block.Samples[2][0] != 0.375 {
			t.Errorf("got %d channels, the last at %v", len(block.Samples), block.Samples[len(block.Samples)-1][0])
		}
	})
	if testrig.WantError(t, err, address+": the stream ended"); blocks != 10 {
		t.Errorf("a second gave %d blocks", blocks)
	}

	room.Sensing.Reference = 6
	sound, _ = Open(room, quiet)
	testrig.WantError(t, sound.Run(t.Context(), nil), "offers 4 channels", "channel 6")

	room.Array.Source = serve(t, http.NotFound) + "/?key=secret"
	sound, _ = Open(room, quiet)
	err = sound.Run(t.Context(), nil)
	if testrig.WantError(t, err, "404"); strings.Contains(err.Error(), "secret") {
		t.Errorf("the address's secret shows in %q", err)
	}
}

func TestANetworkStreamsLoginIsInNoProcessListOrLog(t *testing.T) {
	t.Parallel()
	wav := testrig.FFmpeg(t, "-f", "lavfi", "-i", "sine=d=20:r=16000", "-f", "wav", "pipe:1")
	address := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != testrig.CameraPassword || r.URL.RawQuery != "key=it's-secret" {
			w.Header().Set("WWW-Authenticate", `Basic realm="array"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		_, _ = w.Write(wav)
	})
	var seen strings.Builder
	log := slog.New(slog.NewTextHandler(&seen, &slog.HandlerOptions{Level: slog.LevelDebug}))
	room := config.ForFile("", false)
	room.Array = config.Array{Source: address + "/?key=it's-secret", Live: true, Username: "listener", Password: "p@ss, mistyped"}
	sound, _ := Open(room, log)
	testrig.WantError(t, sound.Run(t.Context(), nil), "login was refused", "array.password_file")

	room.Array.Password = testrig.CameraPassword
	sound, _ = Open(room, log)
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	var decoders string
	err := sound.Run(ctx, func(source.Block) {
		decoders += testrig.Arguments(testrig.Children(t, os.Getpid())...)
		stop()
	})
	if !errors.Is(err, context.Canceled) || !strings.Contains(decoders, "pcm_f32le") {
		t.Fatalf("it ended with %v, and ran %q", err, decoders)
	}
	for _, secret := range []string{"p@ss", "p%40ss", "s-secret"} {
		if text := decoders + seen.String(); strings.Contains(text, secret) {
			t.Errorf("%s shows in %q", secret, text)
		}
	}
}
