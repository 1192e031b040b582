package child

import (
	"context"
	"io"
	"log/slog"
	"net/url"
	"strings"
	"testing"
)

func shell(ctx context.Context, t *testing.T, script string) *Process {
	t.Helper()
	p, err := Start(Command(ctx, "sh", "-c", script), slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(p.Close)
	return p
}

func TestTheEndOfOutputIsExplained(t *testing.T) {
	for script, want := range map[string]string{
		`echo chatter >&2`: "EOF",
		`printf 'chatter\nno such card\n\n' >&2; exit 1`:                  "no such card",
		`printf '%05000d\n' 0 >&2; exit 1`:                                strings.Repeat("0", maxLine),
		`echo 'main.go:12' >&2; exit 2`:                                   "the helper process ended: exit status 2",
		`echo "rtsp://me:p@ss@mic.example:554/a?key=b: gone" >&2; exit 1`: "rtsp://mic.example:554: gone",
		`echo chatter >&2; kill -9 $$`:                                    "the helper process ended: signal: killed",
	} {
		p := shell(t.Context(), t, "printf data; "+script)
		out, _ := io.ReadAll(p)
		if got := p.Explain(io.EOF); string(out) != "data" || got.Error() != want {
			t.Errorf("%s gave %q and %q, want %q", script, out, got, want)
		}
	}
}

func TestAChildThatHangsEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	p := shell(ctx, t, "trap '' TERM; echo; kill -STOP $$")
	if _, err := p.Read(make([]byte, 1)); err != nil {
		t.Fatal(err)
	}
	cancel()
	_, err := p.Read(make([]byte, 1))
	if got := p.Explain(err); !strings.Contains(got.Error(), "killed") {
		t.Errorf("it ended with %v", got)
	}
}

func FuzzNoLoginPathOrQueryOfAnAddressIsRepeated(f *testing.F) {
	f.Add("Impossible to open '", "p@ss#/%23@", uint8(7))
	f.Add("", strings.Repeat("long", maxLine), uint8(0))
	f.Fuzz(func(t *testing.T, before, password string, split uint8) {
		const secret = "hunter2"
		if strings.Contains(before+password, "hunter") {
			t.Skip()
		}
		address := url.URL{Scheme: "rtsp", User: url.UserPassword("me", secret+password), Host: "mic.example", Path: "/" + secret, RawQuery: secret}
		text := before + " " + address.String() + ": gone\n"
		said, cut := &lines{log: slog.New(slog.DiscardHandler)}, int(split)%len(text)
		_, _ = io.WriteString(said, text[:cut])
		_, _ = io.WriteString(said, text[cut:])
		if strings.Contains(said.last, secret) || len(said.last) > maxLine {
			t.Errorf("%q is repeated as %q", text, said.last)
		}
	})
}
