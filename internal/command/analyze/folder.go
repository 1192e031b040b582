package analyze

import (
	"bufio"
	"errors"
	"io"
	"os"

	"talkerd/internal/command/staging"
)

// folder is the output folder, with the files that are being written for it.
type folder struct {
	*staging.Folder
	files []stagedFile
	// names has every result, with those that an earlier run may have left and this one does not write.
	names []string
}

type stagedFile struct {
	*bufio.Writer
	file *os.File
}

func newFolder(path string) (*folder, error) {
	staged, err := staging.New(path)
	return &folder{Folder: staged}, err
}

// create starts a file. Errors in writing it are reported again by commit.
func (f *folder) create(name string) (io.Writer, error) {
	file, err := os.Create(f.Path(name))
	if err != nil {
		return nil, f.Explain(err)
	}
	staged := stagedFile{bufio.NewWriter(file), file}
	f.files, f.names = append(f.files, staged), append(f.names, name)
	return staged, nil
}

// commit puts every file in its place.
func (f *folder) commit() error {
	for _, staged := range f.files {
		if err := errors.Join(staged.Flush(), staged.file.Close()); err != nil {
			return f.Explain(err)
		}
	}
	return f.Commit(f.names...)
}

// discard removes whatever was not committed.
func (f *folder) discard() {
	for _, staged := range f.files {
		staged.file.Close()
	}
	f.Discard()
}
