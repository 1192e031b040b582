package testrig

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Children returns the ids of a process's children.
func Children(tb testing.TB, pid int) []string {
	tb.Helper()
	stats, err := filepath.Glob("/proc/[0-9]*/stat")
	if err != nil {
		tb.Fatal(err)
	}
	var children []string
	for _, path := range stats {
		stat, _ := os.ReadFile(path) // The process may have ended since.
		var state string
		var parent int
		afterName := string(stat[strings.LastIndexByte(string(stat), ')')+1:])
		if _, err := fmt.Sscan(afterName, &state, &parent); err == nil && parent == pid {
			children = append(children, filepath.Base(filepath.Dir(path)))
		}
	}
	return children
}
