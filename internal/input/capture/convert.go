//go:build cgo

package capture

import (
	"cmp"
	"errors"
	"fmt"
	"os"

	"github.com/gordonklaus/portaudio"
	"golang.org/x/sys/unix"
)

var errFormat = errors.New("its sample format, such as S24_LE, is one that neither PortAudio nor ALSA's plug reads here; " +
	"set the card to S16_LE, S24_3LE or S32_LE, and see `arecord --dump-hw-params`")

// convert starts PortAudio again with one more device: ALSA's converter of sample
// formats in front of this one. It leaves the rate and the channels as they are.
func convert(device *portaudio.DeviceInfo) (*portaudio.DeviceInfo, error) {
	const name = "talkerd_converted"
	slave := device.Name
	if card := cardName.FindStringSubmatch(slave); card != nil {
		slave = "hw:" + card[2] + "," + card[3]
	}
	file, err := unix.MemfdCreate("alsa.conf", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, err
	}
	_, err = unix.Write(file, fmt.Appendf(nil, "pcm.%s { type plug; slave { pcm %q; rate unchanged; channels unchanged } }\n", name, slave))
	files := fmt.Sprintf("%s:/proc/self/fd/%d", cmp.Or(os.Getenv("ALSA_CONFIG_PATH"), "/usr/share/alsa/alsa.conf"), file)
	if err := errors.Join(err, portaudio.Terminate(), os.Setenv("ALSA_CONFIG_PATH", files), portaudio.Initialize()); err != nil {
		return nil, fmt.Errorf("starting PortAudio again: %w", err)
	}
	devices, _ := portaudio.Devices()
	for _, converter := range devices {
		if converter.Name == name {
			return converter, nil
		}
	}
	return nil, errFormat
}
