// Package staging writes a set of files in a hidden folder inside their own, and
// moves them out when all are complete. So a run that fails leaves the earlier
// files whole, and a link in a file's place is replaced, not written through.
package staging

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Folder is an output folder, as --out names it.
type Folder struct{ path, hidden string }

// New makes the folder if need be. The caller must Discard it.
func New(path string) (*Folder, error) {
	f := &Folder{path: path}
	err := os.MkdirAll(path, 0o777)
	if err == nil {
		f.hidden, err = os.MkdirTemp(path, ".talkerd-")
	}
	if err != nil {
		return nil, f.Explain(err)
	}
	return f, nil
}

// Path returns where to write a file until it is committed.
func (f *Folder) Path(name string) string { return filepath.Join(f.hidden, name) }

// Commit puts the files in their places. Of one that was not written, it removes what an earlier run left.
func (f *Folder) Commit(names ...string) error {
	var moves []func() error
	for _, name := range names {
		target := filepath.Join(f.path, name)
		_, unwritten := os.Lstat(f.Path(name))
		old, absent := os.Lstat(target)
		switch blocked := absent == nil && old.IsDir(); {
		case unwritten == nil && blocked:
			return fmt.Errorf("%s is a folder, where a result belongs; move it, or choose another --out", target)
		case unwritten == nil:
			moves = append(moves, func() error { return os.Rename(f.Path(name), target) })
		case absent == nil && !blocked:
			moves = append(moves, func() error { return os.Remove(target) })
		}
	}
	for _, move := range moves {
		if err := move(); err != nil {
			return f.Explain(err)
		}
	}
	return nil
}

// Discard removes whatever was not committed.
func (f *Folder) Discard() { os.RemoveAll(f.hidden) }

// Explain gives an error in writing its remedy.
func (f *Folder) Explain(err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err
	}
	return fmt.Errorf("%s: cannot write the results: %w; give --out a folder that you can write to, with free space", f.path, err)
}
