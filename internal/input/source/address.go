package source

import (
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"net/url"
)

// Name is what messages call a source. Of a network address it keeps only the
// host, since some cameras take their password in the path or the query.
func Name(source string) string {
	address, err := url.Parse(source)
	if err != nil || address.Host == "" {
		return source
	}
	return address.Scheme + "://" + address.Host
}

// ErrLoginRefused is a failure that is not to be retried soon: many devices lock an account that keeps failing.
var ErrLoginRefused = errors.New("refused the login")

// Refusal explains a camera's status code, which RTSP shares with HTTP.
func Refusal(status int) error {
	switch status {
	case http.StatusUnauthorized, http.StatusForbidden:
		return fmt.Errorf("the camera %w (%d); check camera.username and camera.password_file", ErrLoginRefused, status)
	case http.StatusNotFound, http.StatusBadRequest:
		return fmt.Errorf("the camera has no such stream (%d); check the path in camera.source", status)
	default:
		return fmt.Errorf("the camera answered with status %d; check that the stream is switched on and has room for another viewer", status)
	}
}

// Unreachable explains why no connection to a camera could be made.
func Unreachable(err error) error {
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return fmt.Errorf("%w; name the camera's own certificate, or its authority's, in camera.ca", err)
	}
	return fmt.Errorf("%w; check camera.source, and that the camera is switched on", err)
}
