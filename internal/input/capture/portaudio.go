//go:build cgo

package capture

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"time"

	"github.com/gordonklaus/portaudio"

	"talkerd/internal/dsp/spectrum"
	"talkerd/internal/input/pcm"
	"talkerd/internal/input/source"
)

const (
	// readsPerSecond makes a block five whole reads, so that none waits for the next.
	readsPerSecond = 50
	// deviceBuffer is how long the child may go unscheduled before samples are lost. It adds no delay.
	deviceBuffer = 200 * time.Millisecond
)

// usualRates are tried in this order. 48 kHz is what sound servers run at, so
// asking them for it leaves the resampling to us.
var usualRates = []int{48000, 16000, 32000, 44100, 96000, 88200, 192000, 24000, 22050, 8000}

// serve is the child. It never calls Terminate, which can hang: exiting frees the device.
func serve(asked request, out io.Writer) error {
	if err := portaudio.Initialize(); err != nil {
		return fmt.Errorf("starting PortAudio: %w", err)
	}
	inputs, err := portaudio.Devices()
	if err != nil {
		return fmt.Errorf("listing the devices: %w", err)
	}
	inputs = slices.DeleteFunc(inputs, func(d *portaudio.DeviceInfo) bool { return d.MaxInputChannels == 0 })
	devices := make([]Device, len(inputs))
	for i, input := range inputs {
		devices[i] = Device{ID: stableID(input.Name, socketLinks), Name: input.Name, Channels: input.MaxInputChannels}
	}

	if asked.Device == "" {
		for i, input := range inputs {
			devices[i].Rates = slices.DeleteFunc(rates(input), func(rate int) bool { return !offers(input, input.MaxInputChannels, rate) })
			slices.Sort(devices[i].Rates)
		}
		return json.NewEncoder(out).Encode(devices)
	}
	chosen, err := choose(devices, asked.Device)
	if err != nil {
		return err
	}
	parameters, err := negotiate(inputs[chosen], asked.Channels)
	if err != nil {
		return err
	}
	return record(parameters, out)
}

// rates lists the rates worth trying on a device, the best first.
func rates(device *portaudio.DeviceInfo) []int {
	list := slices.Clone(usualRates)
	if cardName.MatchString(device.Name) {
		// Hardware that runs at the pipeline's rate needs no resampling at all.
		i := slices.Index(list, spectrum.Rate)
		list[0], list[i] = list[i], list[0]
	}
	if own := int(math.Round(device.DefaultSampleRate)); !slices.Contains(list, own) {
		list = append(list, own)
	}
	return list
}

// negotiate finds a format that has the room's channels. It asks for the array's
// own number first, since a sound server would remix to any other; many cards
// deliver only all of theirs.
func negotiate(device *portaudio.DeviceInfo, wanted source.Channels) (portaudio.StreamParameters, error) {
	if err := wanted.Check("the device", device.MaxInputChannels); err != nil {
		return portaudio.StreamParameters{}, err
	}
	for _, channels := range []int{min(wanted.Usual(), device.MaxInputChannels), device.MaxInputChannels} {
		for _, rate := range rates(device) {
			if offers(device, channels, rate) {
				return format(device, channels, rate), nil
			}
		}
	}
	return portaudio.StreamParameters{}, fmt.Errorf("it gives %d channels at no usual rate; stop whatever else uses it, and see `talkerd devices`", wanted.Highest)
}

func format(device *portaudio.DeviceInfo, channels, rate int) portaudio.StreamParameters {
	return portaudio.StreamParameters{
		Input:      portaudio.StreamDeviceParameters{Device: device, Channels: channels, Latency: deviceBuffer},
		SampleRate: float64(rate), FramesPerBuffer: rate / readsPerSecond,
	}
}

func offers(device *portaudio.DeviceInfo, channels, rate int) bool {
	parameters := format(device, channels, rate)
	return portaudio.IsFormatSupported(parameters, make([]float32, channels*parameters.FramesPerBuffer)) == nil
}

// record writes the device's sound to out until something fails.
func record(parameters portaudio.StreamParameters, out io.Writer) error {
	samples := make([]float32, parameters.Input.Channels*parameters.FramesPerBuffer)
	stream, err := portaudio.OpenStream(parameters, samples)
	if err == nil {
		err = stream.Start()
	}
	if err != nil {
		return fmt.Errorf("it cannot be opened (%w); stop whatever else uses it", err)
	}
	if err := pcm.WriteHeader(out, int(math.Round(stream.Info().SampleRate)), parameters.Input.Channels); err != nil {
		return err
	}
	for {
		switch err := stream.Read(); {
		case errors.Is(err, portaudio.InputOverflowed):
			fmt.Fprintln(os.Stderr, overflow)
		case err != nil:
			fmt.Fprintln(os.Stderr, err) // Often it has no text.
			return errors.New("it stopped recording; check that it is still connected")
		}
		if _, err := out.Write(pcm.Bytes(samples)); err != nil {
			return err
		}
	}
}
