//go:build !cgo

package capture

import (
	"errors"
	"io"
)

func serve(request, io.Writer) error {
	return errors.New("this talkerd was built without cgo and cannot use sound cards; install gcc and portaudio19-dev, and build it again")
}
