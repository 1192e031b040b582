package testrig

import (
	"strings"
	"testing"
)

// WantError fails the test unless err is an error whose message has every one of the parts.
func WantError(tb testing.TB, err error, parts ...string) {
	tb.Helper()
	if err == nil {
		tb.Fatalf("got no error, want one with %q", parts)
	}
	for _, part := range parts {
		if !strings.Contains(err.Error(), part) {
			tb.Errorf("the message lacks %q: %v", part, err)
		}
	}
}
