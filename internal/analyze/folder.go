package analyze

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// folder is the output folder. Files are written in a hidden folder inside it
// and moved out when all are complete, so a run that fails leaves the earlier
// results whole, and a link in a result's place is replaced, not written through.
type folder struct {
	path, staging string
	files         []*stagedFile
	// stale names the results that an earlier run may have left and this one does not write.
	stale []string
}

type stagedFile struct {
	*bufio.Writer
	name string
	file *os.File
}

func newFolder(path string) (*folder, error) {
	f := &folder{path: path}
	err := os.MkdirAll(path, 0o777)
	if err == nil {
		f.staging, err = os.MkdirTemp(path, ".talkerd-")
	}
	if err != nil {
		return nil, f.explain(err)
	}
	return f, nil
}

// create starts a file. Errors in writing it are reported again by commit.
func (f *folder) create(name string) (io.Writer, error) {
	file, err := os.Create(filepath.Join(f.staging, name))
	if err != nil {
		return nil, f.explain(err)
	}
	staged := &stagedFile{Writer: bufio.NewWriter(file), name: name, file: file}
	f.files = append(f.files, staged)
	return staged, nil
}

// commit puts every file in its place.
func (f *folder) commit() error {
	for _, staged := range f.files {
		if err := errors.Join(staged.Flush(), staged.file.Close()); err != nil {
			return f.explain(err)
		}
		target := filepath.Join(f.path, staged.name)
		if info, err := os.Lstat(target); err == nil && info.IsDir() {
			return fmt.Errorf("%s is a folder, where a result belongs; move it, or choose another --out", target)
		}
	}
	for _, staged := range f.files {
		if err := os.Rename(staged.file.Name(), filepath.Join(f.path, staged.name)); err != nil {
			return f.explain(err)
		}
	}
	for _, name := range f.stale {
		if info, err := os.Lstat(filepath.Join(f.path, name)); err == nil && !info.IsDir() {
			if err := os.Remove(filepath.Join(f.path, name)); err != nil {
				return f.explain(err)
			}
		}
	}
	return nil
}

// discard removes whatever was not committed.
func (f *folder) discard() {
	for _, staged := range f.files {
		staged.file.Close()
	}
	os.RemoveAll(f.staging)
}

func (f *folder) explain(err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err
	}
	return fmt.Errorf("%s: cannot write the results: %w; give --out a folder that you can write to, with free space", f.path, err)
}
