package live

import (
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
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

func serveTLS(t *testing.T, settings *tls.Config, handler http.HandlerFunc) string {
	t.Helper()
	server := httptest.NewUnstartedServer(handler)
	server.TLS, server.Config.ErrorLog = settings, slog.NewLogLogger(slog.DiscardHandler, slog.LevelDebug)
	server.StartTLS()
	t.Cleanup(server.Close)
	return server.URL
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// loadRoom loads a room file with these sections, which has the password beside it as "secret".
func loadRoom(t *testing.T, password, sections string) *config.Room {
	t.Helper()
	folder := t.TempDir()
	check(t, os.WriteFile(filepath.Join(folder, "secret"), []byte(password), 0o600))
	check(t, os.WriteFile(filepath.Join(folder, "room.yaml"), []byte("{room: {name: den}, "+sections+"}"), 0o600))
	room, err := config.Load(filepath.Join(folder, "room.yaml"))
	check(t, err)
	return room
}

func login(address string) string {
	return fmt.Sprintf("source: '%s', username: %s, password_file: secret", address, testrig.CameraUsername)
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
