package capture

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
)

// socketLinks is where udev links each socket that holds a sound card to the card's number.
const socketLinks = "/dev/snd/by-path"

// Device is something that can be recorded from.
type Device struct {
	// ID stays the same when cards are numbered in another order, and tells identical cards apart.
	ID   string
	Name string
	// Channels is the most that it offers.
	Channels int
	// Rates are the usual sample rates that it offers, in Hz.
	Rates []int
}

// cardName matches PortAudio's name for ALSA hardware: "UMC1820: USB Audio (hw:2,0)".
var cardName = regexp.MustCompile(`^(.*) \(hw:(\d+),(\d+)\)$`)

// stableID names a sound card by the socket that it is plugged into, or else by
// its name without the card's number. Any other device has a name of the user's choosing.
func stableID(name, links string) string {
	parts := cardName.FindStringSubmatch(name)
	if parts == nil {
		return name
	}
	id, card, device := parts[1], parts[2], parts[3]
	sockets, _ := os.ReadDir(links) // There are none without udev.
	for _, socket := range sockets {
		if target, _ := os.Readlink(filepath.Join(links, socket.Name())); filepath.Base(target) == "controlC"+card {
			id = socket.Name()
			break
		}
	}
	if device != "0" {
		id += "/" + device
	}
	return id
}

// choose returns the index of the device with that id or name, or else with that part of a name.
func choose(devices []Device, wanted string) (int, error) {
	var whole, part []int
	var all []string
	for i, device := range devices {
		if device.ID == wanted || device.Name == wanted {
			whole = append(whole, i)
		}
		if strings.Contains(strings.ToLower(device.Name), strings.ToLower(wanted)) {
			part = append(part, i)
		}
		all = append(all, strconv.Quote(device.Name))
	}
	matches := whole
	if len(whole) == 0 {
		matches = part
	}

	const remedy = "plug it in, stop whatever else uses it, and check that this user is in the group audio"
	switch {
	case len(matches) == 1:
		return matches[0], nil
	case len(devices) == 0:
		return 0, errors.New("there is no capture device at all; " + remedy)
	case len(matches) == 0:
		return 0, fmt.Errorf("not among the capture devices (%s); correct array.device, or %s", strings.Join(all, ", "), remedy)
	}
	var ids []string
	for _, i := range matches {
		ids = append(ids, strconv.Quote(devices[i].ID))
	}
	return 0, fmt.Errorf("%d capture devices match; set array.device to one of their ids: %s", len(ids), strings.Join(ids, ", "))
}
