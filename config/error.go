package config

import (
	"fmt"
	"strings"
)

// mostShown keeps the message for a thoroughly wrong file to one screen.
const mostShown = 10

// Problem is one thing wrong with a room file.
type Problem struct {
	Line   int    // from 1; 0 when the problem is with the file as a whole
	Key    string // such as array.microphones[2].position; list items count from 1
	Cause  string
	Remedy string
}

// Error says why a room file cannot be used.
type Error struct {
	Path     string
	Problems []Problem
}

// Error gives each problem a line: "file:line: key: cause; remedy".
func (e *Error) Error() string {
	var lines []string
	for _, problem := range e.Problems[:min(len(e.Problems), mostShown)] {
		where := e.Path
		if problem.Line > 0 {
			where += fmt.Sprintf(":%d", problem.Line)
		}
		if problem.Key != "" {
			where += ": " + problem.Key
		}
		lines = append(lines, fmt.Sprintf("%s: %s; %s", where, problem.Cause, problem.Remedy))
	}
	if hidden := len(e.Problems) - mostShown; hidden > 0 {
		lines = append(lines, fmt.Sprintf("%s: and %d more", e.Path, hidden))
	}
	return strings.Join(lines, "\n")
}
