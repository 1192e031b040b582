package record

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// signature starts a recording's room file, and tells it from one that someone wrote.
const signature = "# Written by talkerd record, which replaces this file and the two that it names.\n"

var names = []string{SoundName, VideoName, RoomName}

// folder is where a recording goes. It grows in a hidden folder inside, and is moved out at the end.
type folder struct{ path, staging string }

func newFolder(path string) (*folder, error) {
	f := &folder{path: path}
	if old, _ := os.ReadFile(filepath.Join(path, RoomName)); !bytes.HasPrefix(old, []byte(signature)) {
		for _, name := range names {
			if _, err := os.Lstat(filepath.Join(path, name)); err == nil {
				return nil, fmt.Errorf("%s was not written by talkerd record, and would be lost; choose another --out", filepath.Join(path, name))
			}
		}
	}
	err := os.MkdirAll(path, 0o777)
	if err == nil {
		f.staging, err = os.MkdirTemp(path, ".talkerd-")
	}
	if err != nil {
		return nil, f.explain(err)
	}
	return f, nil
}

func (f *folder) staged(name string) string { return filepath.Join(f.staging, name) }

// commit puts the files in their places, for their owner alone to read.
func (f *folder) commit(roomFile []byte) error {
	if err := os.WriteFile(f.staged(RoomName), roomFile, 0o600); err != nil {
		return err
	}
	for _, name := range names {
		err := os.Chmod(f.staged(name), 0o600)
		if err == nil {
			err = os.Rename(f.staged(name), filepath.Join(f.path, name))
		} else if errors.Is(err, fs.ErrNotExist) {
			err = os.Remove(filepath.Join(f.path, name))
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

func (f *folder) discard() { os.RemoveAll(f.staging) }

func (f *folder) explain(err error) error {
	return fmt.Errorf("cannot write the recording: %w; give --out a folder that you can write to, with free space", err)
}
