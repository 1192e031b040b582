// Package privacy keeps a room's privacy switch across restarts. The switch is
// on while its file is absent or says ON. Anything else, a torn write or a file
// that cannot be read included, means off.
package privacy

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"syscall"
)

// The positions, as they are written in the file and on MQTT.
const (
	On  = "ON"
	Off = "OFF"
)

// FileName is what the switch's file is called in a room's state folder.
const FileName = "enabled"

// Position is how the switch stands.
type Position struct {
	On bool
	// Fault says why the file does not hold this position, or is nil.
	Fault error
	// Moved is closed when there is a newer Position.
	Moved chan struct{}
}

// Switch is safe for concurrent use.
type Switch struct {
	path     string
	setting  sync.Mutex
	position atomic.Pointer[Position]
}

// Open reads the switch from its file. Without a path it starts on, and lives in memory.
func Open(path string) *Switch {
	s, first := &Switch{path: path}, &Position{On: true, Moved: make(chan struct{})}
	text, err := os.ReadFile(path)
	switch on, known := Parse(text); {
	case absent(err):
	case err != nil:
		first.On, first.Fault = false, fmt.Errorf("its file cannot be read: %w", err)
	case !known:
		first.On, first.Fault = false, fmt.Errorf("%s says neither %s nor %s", path, On, Off)
	default:
		first.On = on
	}
	s.position.Store(first)
	return s
}

func absent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// Parse reads ON or OFF, in any case.
func Parse(text []byte) (on, known bool) {
	text = bytes.TrimSpace(text)
	on = bytes.EqualFold(text, []byte(On))
	return on, on || bytes.EqualFold(text, []byte(Off))
}

// Position never waits for the disk.
func (s *Switch) Position() Position { return *s.position.Load() }

// Set saves the position and moves the switch. It moves even if saving fails.
func (s *Switch) Set(on bool) {
	s.setting.Lock()
	defer s.setting.Unlock()
	old := s.position.Load()
	if old.On == on && old.Fault == nil {
		return
	}
	next := &Position{On: on, Moved: make(chan struct{})}
	if err := s.save(on); err != nil {
		next.Fault = fmt.Errorf("a restart may not keep that: %w", err)
	}
	s.position.Store(next)
	close(old.Moved)
}

// save needs no free block on the disk, since an empty file means off.
func (s *Switch) save(on bool) error {
	if s.path == "" {
		return nil
	}
	folder := filepath.Dir(s.path)
	if on {
		if err := os.Remove(s.path); absent(err) {
			return nil
		} else if err != nil {
			return err
		}
		return flush(folder)
	}
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	return errors.Join(os.WriteFile(s.path, []byte(Off+"\n"), 0o600), flush(s.path), flush(folder))
}

func flush(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}
