package live

import (
	"context"
	"crypto/md5"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/icholy/digest"

	"talkerd/config"
	"talkerd/internal/input/media"
	"talkerd/internal/rig/testrig"
	"talkerd/picture"
)

const white = "color=white:s=640x480:r=10:d=1"

// look opens the camera that these lines of a room file describe, and checks that its first picture is white at 4:3.
func look(t *testing.T, password, lines string) error {
	t.Helper()
	folder := t.TempDir()
	text := "{room: {name: den}, array: {device: x, microphones: [{channel: 1}]}, camera: {" + lines + "}}"
	if err := errors.Join(
		os.WriteFile(filepath.Join(folder, "room.yaml"), []byte(text), 0o600), os.WriteFile(filepath.Join(folder, "secret"), []byte(password), 0o600),
	); err != nil {
		t.Fatal(err)
	}
	room, err := config.Load(filepath.Join(folder, "room.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	_, camera := Open(room, quiet)
	err = camera.Run(ctx, func(pic *picture.Picture, _ time.Time) {
		if stop(); pic.Image.Y[0] < 250 || pic.Aspect < 1.33 || pic.Aspect > 1.34 {
			t.Errorf("white at 4:3 came as %d at %.3f", pic.Image.Y[0], pic.Aspect)
		}
	})
	if errors.Is(err, context.Canceled) {
		return nil
	}
	return err
}

func login(address string) string {
	return fmt.Sprintf("source: '%s', username: %s, password_file: secret", address, testrig.CameraUsername)
}

// mjpeg streams one picture to whoever is admitted, and sends others the challenge.
func mjpeg(t *testing.T, challenge string, admits func(*http.Request) bool) http.HandlerFunc {
	jpeg := testrig.FFmpeg(t, "-f", "lavfi", "-i", white, "-frames:v", "1", "-f", "mjpeg", "pipe:1")
	return func(w http.ResponseWriter, r *http.Request) {
		if !admits(r) {
			w.Header().Set("WWW-Authenticate", challenge)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		w.Header().Set("Content-Type", "multipart/x-mixed-replace; boundary=--next")
		for ; r.Context().Err() == nil; time.Sleep(40 * time.Millisecond) {
			fmt.Fprintf(w, "--next\r\nContent-Length: %d\r\n\r\n%s\r\n", len(jpeg), jpeg)
			_ = http.NewResponseController(w).Flush()
		}
	}
}

func byBasic(r *http.Request) bool {
	_, password, _ := r.BasicAuth()
	return password == testrig.CameraPassword
}

// byDigest follows RFC 2617, section 3.2.2.1.
func byDigest(r *http.Request) bool {
	hash := func(parts ...string) string { return fmt.Sprintf("%x", md5.Sum([]byte(strings.Join(parts, ":")))) }
	answer, err := digest.ParseCredentials(r.Header.Get("Authorization"))
	return err == nil && answer.Response == hash(hash(testrig.CameraUsername, "camera", testrig.CameraPassword),
		"once", "00000001", answer.Cnonce, "auth", hash("GET", r.RequestURI))
}

func TestAnMJPEGCameraWantsItsPassword(t *testing.T) {
	t.Parallel()
	for challenge, admits := range map[string]func(*http.Request) bool{
		`Basic realm="camera"`: byBasic, `Digest realm="camera", nonce="once", qop="auth"`: byDigest,
	} {
		lines := login(serve(t, mjpeg(t, challenge, admits)) + "/video?size=small")
		testrig.WantError(t, look(t, "mistyped", lines), "refused the login", "camera.password_file")
		if err := look(t, testrig.CameraPassword, lines); err != nil {
			t.Errorf("%s: %v", challenge, err)
		}
	}
}

func TestASecureCameraIsTrustedOnlyByItsCertificate(t *testing.T) {
	t.Parallel()
	own, stranger := testrig.NewCertificate(t), testrig.NewCertificate(t, net.IP{127, 0, 0, 1})
	server := httptest.NewUnstartedServer(mjpeg(t, "Basic", byBasic))
	server.TLS, server.Config.ErrorLog = own.TLS, slog.NewLogLogger(slog.DiscardHandler, slog.LevelDebug)
	server.StartTLS()
	t.Cleanup(server.Close)
	camera := testrig.NewCamera(t, testrig.CameraOptions{Videos: []string{testrig.File(t, "white.y4m", "-f", "lavfi", "-i", white)}, TLS: own.TLS})
	for _, address := range []string{camera.URL, server.URL} {
		testrig.WantError(t, look(t, testrig.CameraPassword, login(address)), "camera.ca")
		testrig.WantError(t, look(t, testrig.CameraPassword, login(address)+", ca: "+stranger.CertFile), "camera.ca")
		if err := look(t, testrig.CameraPassword, login(address)+", ca: "+own.CertFile); err != nil {
			t.Errorf("%s: %v", address, err)
		}
	}
}

func TestADeviceIsReadAsItComes(t *testing.T) {
	t.Parallel()
	path, video := filepath.Join(t.TempDir(), "pipe"), testrig.FFmpeg(t, "-f", "lavfi", "-i", white, "-f", "yuv4mpegpipe", "pipe:1")
	if err := syscall.Mkfifo(path, 0o600); err != nil {
		t.Fatal(err)
	}
	go func() { _ = os.WriteFile(path, video, 0) }() // The reader hangs up early.
	if err := look(t, "", "source: "+path); err != nil {
		t.Error(err)
	}
	testrig.WantError(t, look(t, "", "source: /dev/video-absent"), "/dev/video-absent", "No such file")
}

func TestAPictureBeyond8KIsRefused(t *testing.T) {
	t.Parallel()
	jpeg := testrig.FFmpeg(t, "-f", "lavfi", "-i", "color=white:s=8400x4400", "-frames:v", "1", "-pix_fmt", "yuvj420p", "-f", "mjpeg", "pipe:1")
	frames := make(chan media.Frame, 2)
	frames <- media.Frame{Data: jpeg, Captured: time.Now()}
	frames <- media.Frame{Data: jpeg, Captured: time.Now().Add(time.Second)}
	testrig.WantError(t, media.Decode(t.Context(), media.MJPEG, frames, nil, quiet), "larger than 8K")
}

func TestABoundaryMayBeDeclaredWithOrWithoutItsDashes(t *testing.T) {
	for _, c := range []struct{ declared, delimiter string }{{"my", "--my"}, {"--my", "--my"}, {"--my", "----my"}} {
		stream, got := strings.Repeat("\r\n"+c.delimiter+"\r\nContent-Length: 3\r\n\r\none", 3)+"\r\n", ""
		err := readJPEGs("multipart/x-mixed-replace; boundary="+c.declared, strings.NewReader(stream), func(frame media.Frame) { got += string(frame.Data) })
		if got != "oneoneone" {
			t.Errorf("%+v gave %q, then %v", c, got, err)
		}
	}
}

func FuzzAnMJPEGStreamGivesOnlyItsOwnBytes(f *testing.F) {
	f.Add("multipart/x-mixed-replace; boundary=--next", "--next\r\nContent-Length: 3\r\n\r\none\r\n--next\r\n\r\ntwo\r\n--next--")
	f.Add("image/jpeg", "one")
	f.Fuzz(func(t *testing.T, contentType, stream string) {
		err := readJPEGs(contentType, strings.NewReader(stream), func(frame media.Frame) {
			if !strings.Contains(stream, string(frame.Data)) {
				t.Errorf("got %q", frame.Data)
			}
		})
		if err == nil {
			t.Error("the end of the stream is no error")
		}
	})
}
