package privacy

import (
	"os"
	"path/filepath"
	"testing"
)

func TestThePositionSurvivesARestart(t *testing.T) {
	path := filepath.Join(t.TempDir(), "den", "enabled")
	if !Open(path).Position().On {
		t.Fatal("a new room is switched off")
	}
	for _, on := range []bool{false, false, true, true, false} {
		Open(path).Set(on)
		if got := Open(path).Position(); got.On != on || got.Fault != nil {
			t.Fatalf("set to %v, it came back as %+v", on, got)
		}
	}
}

func TestAnUnreadableFileMeansOffUntilItIsSwitchedOn(t *testing.T) {
	for name, spoil := range map[string]func(string) error{
		"empty":    func(path string) error { return os.WriteFile(path, nil, 0o600) },
		"garbled":  func(path string) error { return os.WriteFile(path, []byte("O\x00"), 0o600) },
		"a folder": func(path string) error { return os.Mkdir(path, 0o700) },
	} {
		path := filepath.Join(t.TempDir(), "enabled")
		if err := spoil(path); err != nil {
			t.Fatal(err)
		}
		s := Open(path)
		if got := s.Position(); got.On || got.Fault == nil {
			t.Errorf("%s: got %+v", name, got)
		}
		if s.Set(true); !Open(path).Position().On {
			t.Errorf("%s: it cannot be switched on", name)
		}
	}
}

func TestItSwitchesOffThoughItCannotBeSaved(t *testing.T) {
	s := Open(filepath.Join(os.DevNull, "den", "enabled"))
	before := s.Position()
	s.Set(false)
	<-before.Moved
	if after := s.Position(); !before.On || after.On || after.Fault == nil {
		t.Errorf("it went from %+v to %+v", before, after)
	}
}
