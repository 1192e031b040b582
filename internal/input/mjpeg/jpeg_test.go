package mjpeg

import (
	"bufio"
	"strings"
	"testing"
	"testing/iotest"
)

// small has a thumbnail in a segment, and a stuffed byte and a restart in its scan.
const small = "\xff\xd8\xff\xe1\x00\x06\xff\xd8\xff\xd9\xff\xda\x00\x02one\xff\x00\xff\xd0two\xff\xd9"

func split(stream string) (found []string) {
	reader := bufio.NewReaderSize(iotest.OneByteReader(strings.NewReader(stream)), 16)
	for frame, err := nextJPEG(reader); err == nil; frame, err = nextJPEG(reader) {
		found = append(found, string(frame.Data))
	}
	return found
}

func TestPicturesAreFoundWhateverLiesBetweenThem(t *testing.T) {
	for name, part := range map[string]string{
		"proper MIME":        "--my\r\nContent-Length: 25\r\n\r\n" + small + "\r\n",
		"a doubled boundary": "--my\r\n--my\r\n\r\n" + small + "\r\n",
		"a wrong length":     "--my\nContent-Length: 9\n\n" + small,
		"nothing":            small,
	} {
		if got := split(small[14:] + strings.Repeat(part, 3)); len(got) != 3 || got[0] != small || got[2] != small {
			t.Errorf("%s gave %q", name, got)
		}
	}
	if got := split(strings.TrimSuffix(small, "\xff\xd9") + small); len(got) != 2 || got[0] != small || got[1] != small {
		t.Errorf("a picture without its end gave %q", got)
	}
}

func FuzzAnyStreamGivesPicturesWithAStartAndAnEnd(f *testing.F) {
	f.Add("--next\r\n\r\n" + small + small[:9])
	f.Fuzz(func(t *testing.T, stream string) {
		for _, jpeg := range split(stream) {
			if body, ended := strings.CutSuffix(jpeg, "\xd9"); !ended || !strings.HasPrefix(jpeg, imageStart) || !strings.Contains(stream, body) {
				t.Errorf("got %q", jpeg)
			}
		}
	})
}
