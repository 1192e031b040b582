package remote

import (
	"bufio"
	"context"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"strings"
	"time"
)

// An HLS playlist (RFC 8216) starts with playlistStart. Its addresses are the lines without a #, and its URI attributes.
const (
	playlistStart   = "#EXTM3U"
	largestPlaylist = 4 << 20
)

var playlistAddress = regexp.MustCompile(`(?m)(^|URI=")([^#"\s][^"\r\n]*)`)

// proxy serves an HTTP stream to ffmpeg. Its paths start with a random key,
// since it logs in on behalf of whoever asks.
type proxy struct {
	client *Client
	root   *url.URL
	fail   func(error)
}

func (e Endpoint) proxy(ctx context.Context, fail func(error)) (*url.URL, error) {
	client, err := e.NewClient()
	if err != nil {
		return nil, err
	}
	listener, err := listen(ctx)
	if err != nil {
		return nil, err
	}
	p := proxy{client, &url.URL{Scheme: "http", Host: listener.Addr().String(), Path: "/" + rand.Text()}, fail}
	routes := http.NewServeMux()
	routes.Handle("GET "+p.root.Path+"/{target}/", p)
	server := &http.Server{Handler: routes, ReadHeaderTimeout: time.Minute, ErrorLog: slog.NewLogLogger(slog.DiscardHandler, slog.LevelDebug)}
	context.AfterFunc(ctx, func() { server.Close() })
	go func() { _ = server.Serve(listener) }()
	return p.local(client.home), nil
}

// local returns the proxy's address for target. It keeps the extension, from which ffmpeg guesses the format.
func (p proxy) local(target *url.URL) *url.URL {
	return p.root.JoinPath(base64.RawURLEncoding.EncodeToString([]byte(target.String())), "stream"+path.Ext(target.Path))
}

func (p proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	target, _ := base64.RawURLEncoding.DecodeString(r.PathValue("target"))
	response, err := p.client.Get(r.Context(), string(target), r.Header.Get("Range"))
	if err != nil {
		// ffmpeg may skip a segment that has expired, or seek past the end.
		status, _ := errors.AsType[Status](err)
		expired := status == http.StatusNotFound && string(target) != p.client.home.String()
		if !expired && status != http.StatusRequestedRangeNotSatisfiable && r.Context().Err() == nil {
			p.fail(err)
		}
		w.WriteHeader(max(int(status), http.StatusNotFound))
		return
	}
	defer response.Body.Close()
	body := bufio.NewReader(response.Body)
	if start, _ := body.Peek(len(playlistStart)); string(start) == playlistStart {
		p.servePlaylist(w, body, response.Request.URL)
		return
	}
	for _, name := range []string{"Content-Type", "Content-Length", "Content-Range", "Accept-Ranges"} {
		w.Header()[name] = response.Header[name]
	}
	w.WriteHeader(response.StatusCode)
	_, _ = io.Copy(flusher{w}, body) // ffmpeg reports the end.
}

// servePlaylist makes each address in a playlist lead through the proxy.
func (p proxy) servePlaylist(w http.ResponseWriter, body io.Reader, base *url.URL) {
	text, _ := io.ReadAll(io.LimitReader(body, largestPlaylist))
	w.Header().Set("Content-Type", "application/vnd.apple.mpegurl")
	_, _ = io.WriteString(w, playlistAddress.ReplaceAllStringFunc(string(text), func(match string) string {
		address := strings.TrimPrefix(match, `URI="`)
		target, err := base.Parse(address)
		if err != nil {
			return match
		}
		return strings.TrimSuffix(match, address) + p.local(target).String()
	}))
}

// flusher sends what is written to it at once.
type flusher struct{ http.ResponseWriter }

func (f flusher) Write(data []byte) (int, error) {
	n, err := f.ResponseWriter.Write(data)
	return n, errors.Join(err, http.NewResponseController(f.ResponseWriter).Flush())
}
