package testrig

import (
	"os"
	"path/filepath"
	"testing"
)

// PublishedModel returns the folder in which `make models` leaves the published speaker model, or skips the test.
func PublishedModel(tb testing.TB) string {
	tb.Helper()
	folder := filepath.Join(checkout(tb), ".tools/models")
	if _, err := os.Stat(folder); err != nil {
		tb.Skip("`make models` provides the published model:", err)
	}
	return folder
}
