package testrig

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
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

// Freeze stops a process with its files and connections open, or lets it go on. It may have ended.
func Freeze(process *os.Process, frozen bool) {
	signal := syscall.SIGCONT
	if frozen {
		signal = syscall.SIGSTOP
	}
	_ = process.Signal(signal)
}

// Arguments returns what the process list shows of some processes.
func Arguments(pids ...string) string {
	var lines strings.Builder
	for _, pid := range pids {
		line, _ := os.ReadFile(filepath.Join("/proc", pid, "cmdline")) // The process may have ended since.
		lines.WriteString(strings.ReplaceAll(string(line), "\x00", " ") + "\n")
	}
	return lines.String()
}
