package source

import (
	"errors"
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
