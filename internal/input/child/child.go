// Package child runs the helper processes that sound and pictures are read
// from: the decoders, and the capture of a sound card.
package child

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// pipeBytes lets a decoder work a second or two ahead of its reader. It is the
// most that Linux grants by default.
const pipeBytes = 1 << 20

// maxLine bounds what is kept of one line of a child's standard error.
const maxLine = 1000

// burst is the longest pause between lines about one failure.
const burst = 2 * time.Second

// crashCode is how a Go program exits when it crashes. Its last line is then part of a traceback.
const crashCode = 2

// address matches a network address. Its groups leave out the login, path and query, any of which may be a secret.
var address = regexp.MustCompile(`(\w+://)(?:[^/\s]*@)?([^/?\s]*)(?:\S*[^\s:])?`)

// cutAddress matches an address at the end of a line that was cut short, whose login may have lost its @.
var cutAddress = regexp.MustCompile(`://\S*$`)

// signature matches how a part of ffmpeg starts a line, as in "[h264 @ 0x55d0] ".
var signature = regexp.MustCompile(`^(?:\[([^ \]]+) @ 0x\w+\] )+`)

// Process is a running child. Reading it reads its standard output.
type Process struct {
	io.Reader

	cmd    *exec.Cmd
	stdout *os.File
	stderr *lines
	wait   func() error
}

// Command prepares a child that is killed when ctx ends or this process dies.
// It has a process group of its own, so that Ctrl-C reaches the parent alone.
func Command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL, Setpgid: true}
	return cmd
}

// A Listener is offered each line of a child's standard error, and reports whether it was meant for the listener alone.
type Listener func(line string) (taken bool)

// Start starts cmd. What no listener takes of its standard error goes to the debug log.
// The caller must Close the process.
func Start(cmd *exec.Cmd, log *slog.Logger, listeners ...Listener) (*Process, error) {
	stdout, theirs, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer theirs.Close()
	_, _ = unix.FcntlInt(theirs.Fd(), unix.F_SETPIPE_SZ, pipeBytes) // A smaller pipe is only slower.

	p := &Process{Reader: stdout, cmd: cmd, stdout: stdout, stderr: &lines{log: log, listeners: listeners}, wait: sync.OnceValue(cmd.Wait)}
	cmd.Stdout, cmd.Stderr = theirs, p.stderr
	if err := cmd.Start(); err != nil {
		stdout.Close()
		return nil, err
	}
	return p, nil
}

// Explain turns an error from reading the child's output into the reason for
// it. If the output has ended, that is io.EOF when the child succeeded, and
// otherwise the last thing it said.
func (p *Process) Explain(readErr error) error {
	if !errors.Is(readErr, io.EOF) && !errors.Is(readErr, io.ErrUnexpectedEOF) {
		return readErr
	}
	err := p.wait()
	switch {
	case err == nil:
		return io.EOF
	case p.cmd.ProcessState.Exited() && p.cmd.ProcessState.ExitCode() != crashCode && p.stderr.last != "":
		return errors.New(p.stderr.summary())
	default:
		return fmt.Errorf("the helper process ended: %w", err)
	}
}

// LastWords kills the child if it still runs, and returns the last thing that it said.
func (p *Process) LastWords() string {
	_ = p.cmd.Process.Kill()
	_ = p.wait()
	return p.stderr.summary()
}

// Close kills the child if it still runs, and returns once it is gone.
func (p *Process) Close() {
	p.LastWords()
	p.stdout.Close()
}

// lines logs what is written to it line by line, with addresses cut to their host, and remembers the last.
type lines struct {
	log       *slog.Logger
	listeners []Listener
	partial   []byte
	// cause is the first of the latest burst of lines that a part of ffmpeg signed. What follows it is seldom as exact.
	cause, last string
	lastAt      time.Time
}

func (l *lines) remember(line string) {
	if time.Since(l.lastAt) > burst {
		l.cause = ""
	}
	if l.last, l.lastAt = signature.ReplaceAllString(line, "$1: "), time.Now(); l.cause == "" && l.last != line {
		l.cause = l.last
	}
}

func (l *lines) summary() string {
	if l.cause == "" || l.cause == l.last {
		return l.last
	}
	return strings.TrimSuffix(l.cause, ".") + "; " + l.last
}

func (l *lines) Write(p []byte) (int, error) {
	for piece := range bytes.Lines(p) {
		l.partial = append(l.partial, piece[:min(len(piece), maxLine-len(l.partial))]...)
		if piece[len(piece)-1] != '\n' {
			break
		}
		if len(l.partial) == maxLine {
			l.partial = cutAddress.ReplaceAll(l.partial, nil)
		}
		line := address.ReplaceAllString(string(bytes.TrimSpace(l.partial)), "$1$2")
		if line != "" && !slices.ContainsFunc(l.listeners, func(takes Listener) bool { return takes(line) }) {
			l.remember(line)
			l.log.Debug("helper process", "said", line)
		}
		l.partial = l.partial[:0]
	}
	return len(p), nil
}
