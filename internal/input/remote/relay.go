package remote

import (
	"cmp"
	"context"
	"crypto/tls"
	"io"
	"net"
	"net/url"
)

// secured holds, for each protocol that runs inside TLS, its name without and its usual port.
var secured = map[string]struct{ plain, port string }{
	"rtsps": {"rtsp", "322"}, "rtmps": {"rtmp", "443"}, "tls": {"tcp", ""},
}

// UsesTLS reports whether an address with that scheme is reached through TLS.
func UsesTLS(scheme string) bool {
	_, found := secured[scheme]
	return found || scheme == "https"
}

// Relay returns an address at which ffmpeg can read the stream until ctx ends.
// The address is secret. ffmpeg does not check certificates as Trust does, so
// all that may need TLS passes through this process, on loopback; fail is then
// told why the endpoint could not be reached.
func (e Endpoint) Relay(ctx context.Context, fail func(error)) (*url.URL, error) {
	address, err := e.Address()
	if err != nil {
		return nil, err
	}
	if address.Scheme == "http" || address.Scheme == "https" {
		return e.proxy(ctx, fail)
	}
	if e.Username != "" {
		address.User = url.UserPassword(e.Username, e.Password)
	}
	inner, found := secured[address.Scheme]
	if !found {
		return address, nil
	}
	listener, err := listen(ctx)
	if err != nil {
		return nil, err
	}
	go e.tunnel(ctx, listener, net.JoinHostPort(address.Hostname(), cmp.Or(address.Port(), inner.port)), fail)
	address.Scheme, address.Host = inner.plain, listener.Addr().String()
	return address, nil
}

func listen(ctx context.Context) (net.Listener, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err == nil {
		context.AfterFunc(ctx, func() { listener.Close() })
	}
	return listener, err
}

// tunnel joins the listener's first client to host, through TLS. It adds no login, so it gives nothing away.
func (e Endpoint) tunnel(ctx context.Context, listener net.Listener, host string, fail func(error)) {
	near, err := listener.Accept()
	if listener.Close(); err != nil {
		return
	}
	defer near.Close()
	far, err := (&tls.Dialer{Config: e.Trust()}).DialContext(ctx, "tcp", host)
	if err != nil {
		fail(err)
		return
	}
	context.AfterFunc(ctx, func() { far.Close() })
	go func() { _, _ = io.Copy(far, near) }()
	_, _ = io.Copy(near, far) // ffmpeg reports the end.
}
