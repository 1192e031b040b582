// Package remote reaches a camera or an array over the network. It holds what
// the two share: whom to trust, how to log in, and what each refusal means.
package remote

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"regexp"
	"strconv"

	"talkerd/internal/input/source"
)

// Endpoint is a stream on the network.
type Endpoint struct {
	// Section is the part of the room file that describes it, "camera" or "array", for messages to name.
	Section string
	// URL has no login in it. Its path and query may still be secret.
	URL                string
	Username, Password string
	// TLS is nil to trust the system's authorities.
	TLS *tls.Config
}

// Trust returns the settings for a TLS connection. They add RSA key exchange,
// which is all that many cameras have, after Go's own choices.
func (e Endpoint) Trust() *tls.Config {
	settings := cmp.Or(e.TLS, &tls.Config{}).Clone()
	for _, suite := range tls.CipherSuites() {
		settings.CipherSuites = append(settings.CipherSuites, suite.ID)
	}
	settings.CipherSuites = append(settings.CipherSuites,
		tls.TLS_RSA_WITH_AES_128_GCM_SHA256, tls.TLS_RSA_WITH_AES_256_GCM_SHA384,
		tls.TLS_RSA_WITH_AES_128_CBC_SHA, tls.TLS_RSA_WITH_AES_256_CBC_SHA, tls.TLS_RSA_WITH_AES_128_CBC_SHA256,
		tls.TLS_ECDHE_RSA_WITH_AES_128_CBC_SHA256, tls.TLS_ECDHE_ECDSA_WITH_AES_128_CBC_SHA256)
	return settings
}

// Status is a server's refusal, by the code that RTSP shares with HTTP.
type Status int //nolint:errname // It reads as remote.Status(404).

func (s Status) Error() string { return "status " + strconv.Itoa(int(s)) }

// ffmpegStatus matches a refusal in ffmpeg's words, and tlsFailure a handshake that failed in Go's.
var (
	ffmpegStatus = regexp.MustCompile(`(?:Server returned|method \w+ failed:) (\d{3})`)
	tlsFailure   = regexp.MustCompile(`\btls: `)
)

// Explain adds the remedy to a refusal or a failure to connect. Other errors pass unchanged.
func (e Endpoint) Explain(err error) error {
	if code := ffmpegStatus.FindStringSubmatch(fmt.Sprint(err)); code != nil {
		number, _ := strconv.Atoi(code[1])
		err = Status(number)
	}
	status, refused := errors.AsType[Status](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	_, unreachable := errors.AsType[*net.OpError](err)
	switch {
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return fmt.Errorf("the %[1]s %[2]w (%[3]d); check %[1]s.username and %[1]s.password_file", e.Section, source.ErrLoginRefused, int(status))
	case status == http.StatusNotFound || status == http.StatusBadRequest:
		return fmt.Errorf("the %[1]s has no such stream (%[2]d); check the path in %[1]s.source", e.Section, int(status))
	case refused:
		return fmt.Errorf("the %s answered with %w; check that the stream is switched on and has room for another client", e.Section, status)
	case untrusted:
		return fmt.Errorf("%[1]w; name the %[2]s's own certificate, or its authority's, in %[2]s.ca", err, e.Section)
	case tlsFailure.MatchString(fmt.Sprint(err)):
		return fmt.Errorf("%w; check that the port in %s.source is one with TLS, and turn on TLS 1.2 or later there", err, e.Section)
	case unreachable:
		return fmt.Errorf("%[1]w; check %[2]s.source, and that the %[2]s is switched on", err, e.Section)
	default:
		return err
	}
}
