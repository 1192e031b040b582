//go:build cgo

package capture

import (
	"context"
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

// serve is the child. It does not end with Terminate, which can hang: exiting frees the device.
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
			devices[i].Rates = slices.DeleteFunc(rates(input), func(rate int) bool {
				err := try(input, input.MaxInputChannels, rate)
				return err != nil && !errors.Is(err, portaudio.SampleFormatNotSupported)
			})
			slices.Sort(devices[i].Rates)
		}
		return json.NewEncoder(out).Encode(devices)
	}
	chosen, err := choose(devices, asked.Device)
	if err != nil {
		return err
	}
	parameters, err := negotiate(inputs[chosen], asked.Channels)
	if errors.Is(err, errFormat) {
		var converter *portaudio.DeviceInfo
		if converter, err = convert(inputs[chosen]); err == nil {
			parameters, err = negotiate(converter, asked.Channels)
		}
	}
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
	failure := fmt.Errorf("it gives %d channels at no usual rate; stop whatever else uses it, and see `talkerd devices`", wanted.Highest)
	for _, channels := range []int{min(wanted.Usual(), device.MaxInputChannels), device.MaxInputChannels} {
		for _, rate := range rates(device) {
			switch err := try(device, channels, rate); {
			case err == nil:
				return format(device, channels, rate), nil
			case errors.Is(err, portaudio.SampleFormatNotSupported):
				failure = errFormat
			}
		}
	}
	return portaudio.StreamParameters{}, failure
}

func format(device *portaudio.DeviceInfo, channels, rate int) portaudio.StreamParameters {
	return portaudio.StreamParameters{
		Input:      portaudio.StreamDeviceParameters{Device: device, Channels: channels, Latency: deviceBuffer},
		SampleRate: float64(rate), FramesPerBuffer: rate / readsPerSecond,
	}
}

func try(device *portaudio.DeviceInfo, channels, rate int) error {
	parameters := format(device, channels, rate)
	return portaudio.IsFormatSupported(parameters, make([]float32, channels*parameters.FramesPerBuffer))
}

// record writes the device's sound to out until something fails. Silence stands in for what an overflow loses, so that time does not slip.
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
	// Nothing arrives before it is captured, and the first read after an overflow is prompt: so the clock tells what was lost.
	clock, readTime := source.NewClock(context.Background()), source.Seconds(float64(parameters.FramesPerBuffer)/stream.Info().SampleRate)
	silence := make([]byte, len(pcm.Bytes(samples)))
	var captured time.Time
	for stamp := time.Duration(0); ; stamp += readTime {
		switch err := stream.Read(); {
		case errors.Is(err, portaudio.InputOverflowed) && !captured.IsZero():
			lost := max(time.Since(captured)-readTime, 0).Round(readTime)
			fmt.Fprintln(os.Stderr, overflow+lost.String())
			for end := stamp + lost; stamp < end; stamp += readTime {
				_, _ = out.Write(silence) // The next write would fail too.
			}
		case err != nil && !errors.Is(err, portaudio.InputOverflowed):
			fmt.Fprintln(os.Stderr, err) // Often it has no text.
			return errors.New("it stopped recording; check that it is still connected")
		}
		captured = clock.Captured(stamp, time.Now())
		if _, err := out.Write(pcm.Bytes(samples)); err != nil {
			return err
		}
	}
}
