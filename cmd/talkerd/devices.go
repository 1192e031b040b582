package main

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"text/tabwriter"

	"talkerd/internal/input/capture"
)

type devicesCommand struct{}

func (devicesCommand) Help() string {
	return `Give an id, or part of a name, as array.device in the room file. A sound card's id names the socket that it is plugged into, so it tells identical cards apart. A card that is in use is not listed.

Examples:

  talkerd devices`
}

func (devicesCommand) Run(ctx context.Context, log *slog.Logger) error {
	devices, err := capture.Devices(ctx, log)
	if err != nil {
		return err
	}
	if len(devices) == 0 {
		fmt.Fprintln(os.Stderr, "No capture device is free. Plug one in, stop whatever uses it, and check that this user is in the group audio.")
		return nil
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "ID\tNAME\tCHANNELS\tRATES (Hz)")
	for _, device := range devices {
		fmt.Fprintf(table, "%s\t%s\t%d\t%s\n", device.ID, device.Name, device.Channels, strings.Trim(fmt.Sprint(device.Rates), "[]"))
	}
	return table.Flush()
}
