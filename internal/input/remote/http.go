package remote

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
)

// Client makes an endpoint's HTTP requests. The login goes to the endpoint's
// own host alone, and what began with TLS does not go on without.
type Client struct {
	home      *url.URL
	login     *Login
	transport *http.Transport
}

// NewClient returns a client for an endpoint whose address is http or https.
func (e Endpoint) NewClient() (*Client, error) {
	home, err := e.Address()
	return &Client{home, e.NewLogin(), &http.Transport{TLSClientConfig: e.Trust(), DisableKeepAlives: true, DisableCompression: true}}, err
}

// Address parses the endpoint's URL. Its error does not repeat that.
func (e Endpoint) Address() (*url.URL, error) {
	address, err := url.Parse(e.URL)
	if err != nil {
		return nil, fmt.Errorf("%s.source is not an address", e.Section)
	}
	return address, nil
}

// Get fetches an address, or the bytes of it that a Range header names. Any answer but success is a Status.
func (c *Client) Get(ctx context.Context, address, byteRange string) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, errors.New("the stream leads to something that is not an address")
	}
	if byteRange != "" {
		request.Header.Set("Range", byteRange)
	}
	response, err := (&http.Client{Transport: c}).Do(request)
	switch {
	case err != nil:
		return nil, errors.Unwrap(err) // That drops the address, which may be secret.
	case response.StatusCode >= http.StatusMultipleChoices:
		response.Body.Close()
		return nil, Status(response.StatusCode)
	}
	return response, nil
}

// RoundTrip implements http.RoundTripper.
func (c *Client) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.Header.Del("Referer") // After a redirect it holds the earlier address.
	switch {
	case c.home.Scheme == "https" && request.URL.Scheme != "https":
		return nil, errors.New("the stream leads on to an address without TLS; name that address itself, if it is to be trusted")
	case request.URL.Hostname() != c.home.Hostname():
		return c.transport.RoundTrip(request)
	}
	for attempt := 1; ; attempt++ {
		if answer := c.login.Authorization(request.Method, request.URL.RequestURI()); answer != "" {
			request.Header.Set("Authorization", answer)
		}
		response, err := c.transport.RoundTrip(request)
		// Some devices ask for a login with 403 or 404.
		if err != nil || attempt == 2 || response.StatusCode < http.StatusBadRequest || !c.login.Demanded(response.Header.Values("WWW-Authenticate")) {
			return response, err
		}
		response.Body.Close()
		request = request.Clone(request.Context())
	}
}
