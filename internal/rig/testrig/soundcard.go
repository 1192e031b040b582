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

	"talkerd/internal/input/child"
)

// The sound card's name for array.device, its channels, and its rate in Hz.
const (
	SoundCardName     = "array"
	SoundCardChannels = 8
	SoundCardRate     = 48000
)

// feedPeriod is how often the card is given the samples that are due.
const feedPeriod = 10 * time.Millisecond

// longestStall is the most that the card makes up for. A longer one was a freeze.
const longestStall = 2 * time.Second

// SoundCard is a capture device made of a PulseAudio server and an ALSA
// configuration. It delivers samples bit for bit and in real time, and zeros
// while nothing is played.
type SoundCard struct {
	Env

	tb     testing.TB
	dir    string
	server *os.Process
	unplug func()

	mu     sync.Mutex
	queued []byte // 16-bit samples not yet fed
	again  []byte // what follows them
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
	samples := c.decode(path)
	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.queued = samples
	}
}

// Loop plays a file round and round, from now on.
func (c *SoundCard) Loop(path string) {
	c.tb.Helper()
	samples := c.decode(path)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.queued, c.again = nil, samples
}

func (c *SoundCard) decode(path string) []byte {
	return FFmpeg(c.tb, "-i", "file:"+path, "-ar", strconv.Itoa(SoundCardRate), "-f", "s16le", "pipe:1")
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
	c.server, c.unplug = cmd.Process, server.Close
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
		if time.Since(due) > longestStall {
			due = time.Now()
		}
		time.Sleep(time.Until(due))
		c.mu.Lock()
		if len(c.queued) == 0 {
			c.queued = c.again
		}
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

// Freeze makes every call on the card hang, or lets them go on.
func (c *SoundCard) Freeze(frozen bool) { Freeze(c.server, frozen) }

// Renumber puts another capture device before this one in the list.
func (c *SoundCard) Renumber() {
	c.tb.Helper()
	path := filepath.Join(c.dir, "alsa.conf")
	settings, err := os.ReadFile(path)
	if err == nil {
		err = os.WriteFile(path, append([]byte("pcm.another { "+fixedDevice(2)+" }\n"), settings...), 0o600)
	}
	if err != nil {
		c.tb.Fatal(err)
	}
}
