package live

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"talkerd/config"
	"talkerd/internal/source"
	"talkerd/internal/testrig"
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
			starts = append(starts, captured.Add(-time.Duration(testrig.CounterFrame(pic))*blockTime))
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

func TestAnMJPEGCameraWantsItsPassword(t *testing.T) {
	t.Parallel()
	jpeg := testrig.FFmpeg(t, "-f", "lavfi", "-i", "color=white:s=640x480", "-frames:v", "1", "-f", "mjpeg", "pipe:1")
	address := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != testrig.CameraPassword {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		w.Header().Set("Content-Type", "multipart/x-mixed-replace; boundary=--next")
		for ; r.Context().Err() == nil; time.Sleep(40 * time.Millisecond) {
			fmt.Fprintf(w, "--next\r\nContent-Length: %d\r\n\r\n%s\r\n", len(jpeg), jpeg)
			_ = http.NewResponseController(w).Flush()
		}
	})
	settings := config.Camera{Source: address, Live: true, Username: "viewer", Password: "mistyped"}
	testrig.WantError(t, openCamera(settings, nil, quiet).Run(t.Context(), nil), "refused the login", "camera.password_file")

	settings.Password = testrig.CameraPassword
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	err := openCamera(settings, nil, quiet).Run(ctx, func(pic *picture.Picture, _ time.Time) {
		if stop(); pic.Image.Y[0] < 250 || pic.Aspect < 1.33 || pic.Aspect > 1.34 {
			t.Errorf("white at 4:3 came as %d at %.3f", pic.Image.Y[0], pic.Aspect)
		}
	})
	if !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
}
