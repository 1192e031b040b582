package media

import (
	"bytes"
	"io"
	"os"
)

// oggIsCut reports whether an Ogg file's last page fails to end its stream (RFC 3533, section 6).
// Ogg states no length, so nothing else shows that the file was cut short.
func oggIsCut(path string) bool {
	const pageStart, largestPage, endOfStream = "OggS\x00", 65307, 4
	file, err := os.Open(path)
	if err != nil {
		return false // The decoder will say why.
	}
	defer file.Close()
	_, _ = file.Seek(-largestPage, io.SeekEnd) // A smaller file is read from its start.
	tail, _ := io.ReadAll(file)
	flags := bytes.LastIndex(tail, []byte(pageStart)) + len(pageStart)
	return flags < len(pageStart) || flags == len(tail) || tail[flags]&endOfStream == 0
}
