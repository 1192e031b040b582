package journal

import (
	"os"
	"path/filepath"
	"testing"

	"talkerd/fusion"
)

func FuzzEventsGoOnWhateverIsWrittenOverTheFile(f *testing.F) {
	options := inTempDir(f)
	j := Open(options)
	appendTurns(j, 40)
	j.Close()
	sound, err := os.ReadFile(options.Path)
	if err != nil {
		f.Fatal(err)
	}
	for page := range uint8(9) {
		for _, offset := range []uint16{8, 15, 20, 24, 40} { // a page's kind and length; where its first keys lie, and their lengths
			f.Add(page, offset, []byte{9})
		}
	}
	f.Fuzz(func(t *testing.T, page uint8, offset uint16, damage []byte) {
		damaged, options := append([]byte{}, sound...), options
		copy(damaged[(int(page)*os.Getpagesize()+int(offset)%os.Getpagesize())%len(sound):], damage)
		options.Path = filepath.Join(t.TempDir(), "journal.db")
		must(t, os.WriteFile(options.Path, damaged, 0o600))
		j := Open(options)
		defer j.Close()
		// The first write may be the one that finds the damage.
		var last []fusion.Event
		for range 3 {
			j.Append(event(fusion.Merge, 1234, ""))
			j.Sync()
			last = drain(t, j)
		}
		if len(last) == 0 || last[len(last)-1].T != 1234 {
			t.Errorf("a new event came out as %+v", last)
		}
	})
}
