package testrig

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Program returns the path of a program that is installed, or that `make test` has unpacked in the checkout.
func Program(tb testing.TB, name string) string {
	tb.Helper()
	for _, place := range []string{filepath.Join(checkout(tb), ".tools/bin", name), name, "/usr/sbin/" + name} {
		if path, err := exec.LookPath(place); err == nil {
			return path
		}
	}
	tb.Fatalf("%s is missing; `make test` provides it", name)
	return ""
}

// Shared returns the path of a file in the folder of recordings beside the checkout, or skips the test.
func Shared(tb testing.TB, name string) string {
	tb.Helper()
	path := filepath.Join(checkout(tb), "../shared", name)
	if _, err := os.Stat(path); err != nil {
		tb.Skip(err)
	}
	return path
}

// checkout is the nearest folder above the test's own that has a go.mod.
func checkout(tb testing.TB) string {
	tb.Helper()
	folder, err := os.Getwd()
	for ; err == nil && folder != "/"; folder = filepath.Dir(folder) {
		if _, err := os.Stat(filepath.Join(folder, "go.mod")); err == nil {
			return folder
		}
	}
	tb.Fatal("the test is not in the checkout", err)
	return ""
}
