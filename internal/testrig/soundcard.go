package testrig

import (
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"testing"
	"time"

	"talkerd/internal/child"
)

// The sound card's name for array.device, its channels, and its rate in Hz.
const (
	SoundCardName     = "array"
	SoundCardChannels = 8
	SoundCardRate     = 48000
)

// feedPeriod is how often the card is given the samples that are due.
const feedPeriod = 10 * time.Millisecond

// SoundCard is a capture device made of a PulseAudio server and an ALSA
// configuration. It delivers samples bit for bit and in real time, and zeros
// while nothing is played.
type SoundCard struct {
	Env

	tb     testing.TB
	dir    string
	unplug func()

	mu     sync.Mutex
	queued []byte // 16-bit samples not yet fed
}

// NewSoundCard plugs in a card with eight channels. As any sound server does, it offers more.
func NewSoundCard(tb testing.TB) *SoundCard {
	tb.Helper()
	dir, err := os.MkdirTemp("", "card") //nolint:usetesting // A test's own folder can be too long a path for a socket.
	if err != nil {
		tb.Fatal(err)
	}
	c := &SoundCard{tb: tb, dir: dir, unplug: func() {}}
	tb.Cleanup(func() {
		c.Unplug()
		os.RemoveAll(dir)
	})

	c.Env = configureALSA(tb, dir, fmt.Sprintf(`type pulse; server "unix:%s/socket"; device mic`, dir))
	c.Plug()
	return c
}

// Load decodes a file that has the card's number of channels, and returns a
// function that starts to play it at once.
func (c *SoundCard) Load(path string) (play func()) {
	c.tb.Helper()
	samples := FFmpeg(c.tb, "-i", "file:"+path, "-ar", strconv.Itoa(SoundCardRate), "-f", "s16le", "pipe:1")
	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.queued = samples
	}
}

// Plug brings the card back after Unplug.
func (c *SoundCard) Plug() {
	c.tb.Helper()
	// This is ALSA's order of channels; with any other, the server would remix them.
	const positions = "front-left,front-right,rear-left,rear-right,front-center,lfe,side-left,side-right"
	socket, fifo := filepath.Join(c.dir, "socket"), filepath.Join(c.dir, "fifo")
	os.Remove(socket)
	os.Remove(fifo)
	cmd := child.Command(c.tb.Context(), Program(c.tb, "pulseaudio"), "-n", "--daemonize=no", "--exit-idle-time=-1", "--use-pid-file=no", "--disable-shm",
		"--realtime=no", "--high-priority=no",
		"-L", fmt.Sprintf("module-pipe-source source_name=mic file=%s format=s16le rate=%d channels=%d channel_map=%s",
			fifo, SoundCardRate, SoundCardChannels, positions),
		"-L", "module-native-protocol-unix auth-anonymous=1 socket="+socket)
	cmd.Env = []string{"HOME=" + c.dir, "XDG_RUNTIME_DIR=" + filepath.Join(c.dir, "run")}
	server, err := child.Start(cmd, slog.New(slog.DiscardHandler))
	if err != nil {
		c.tb.Fatal(err)
	}
	c.unplug = server.Close
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(feedPeriod) {
		if _, err := os.Stat(socket); err == nil {
			break
		}
		if time.Now().After(deadline) {
			c.tb.Fatal("PulseAudio did not start")
		}
	}
	pipe, err := os.OpenFile(fifo, os.O_WRONLY, 0)
	if err != nil {
		c.tb.Fatal(err)
	}
	go c.feed(pipe)
}

// feed writes samples as they fall due, until the server has gone.
func (c *SoundCard) feed(pipe *os.File) {
	defer pipe.Close()
	chunk := make([]byte, 2*SoundCardChannels*SoundCardRate/int(time.Second/feedPeriod))
	for due := time.Now(); ; due = due.Add(feedPeriod) {
		time.Sleep(time.Until(due))
		c.mu.Lock()
		n := copy(chunk, c.queued)
		c.queued = c.queued[n:]
		c.mu.Unlock()
		clear(chunk[n:])
		if _, err := pipe.Write(chunk); err != nil {
			return
		}
	}
}

// Unplug takes the card away, from under whoever is recording.
func (c *SoundCard) Unplug() { c.unplug() }
