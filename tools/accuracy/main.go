// Command accuracy prints the tables of docs/accuracy.md, as Markdown.
package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/alecthomas/kong"

	"talkerd/fusion"
)

func main() {
	var commands struct {
		Sweep  sweepCommand  `cmd:"" help:"Vary the echoes, the noise and the microphones of simulated meetings."`
		Ablate ablateCommand `cmd:"" help:"Analyze recordings with some of the evidence left out."`
	}
	parsed := kong.Parse(&commands, kong.BindTo(context.Background(), (*context.Context)(nil)))
	parsed.FatalIfErrorf(parsed.Run())
}

func heading(columns ...string) {
	row(columns...)
	fmt.Println("|" + strings.Repeat(" --- |", len(columns)))
}

func row(cells ...string) { fmt.Println("| " + strings.Join(cells, " | ") + " |") }

// cell is empty for a figure that is not known.
func cell(format string, figure fusion.Measure) string {
	if !figure.Known {
		return ""
	}
	return fmt.Sprintf(format, figure.Value)
}
