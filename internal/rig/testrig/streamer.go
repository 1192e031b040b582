package testrig

import (
	"bufio"
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"net/textproto"
	"regexp"
	"strings"
	"testing"
	"time"
)

// Streamer is an RTSP server with the habits that a library's would not allow. It plays its track once to each client.
type Streamer struct {
	Track
	Gate
	// TLS makes it an RTSPS server.
	TLS *tls.Config
	// OnlyUDP refuses to send over TCP.
	OnlyUDP bool
	// Wait passes between PLAY and the first packet.
	Wait time.Duration
}

// Start serves on loopback until the test ends, and returns the address.
func (s *Streamer) Start(tb testing.TB) string {
	tb.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { listener.Close() })
	scheme := "rtsp"
	if s.TLS != nil {
		scheme, listener = "rtsps", tls.NewListener(listener, s.TLS)
	}
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go s.serve(tb.Context(), conn)
		}
	}()
	return scheme + "://" + listener.Addr().String() + "/stream"
}

var clientPort = regexp.MustCompile(`client_port=(\d+)`)

func (s *Streamer) serve(ctx context.Context, conn net.Conn) {
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	context.AfterFunc(ctx, func() { conn.Close() })
	send := func(packet []byte) {
		_, _ = conn.Write(append([]byte{'$', 0, byte(len(packet) >> 8), byte(len(packet))}, packet...))
	}
	for requests := textproto.NewReader(bufio.NewReader(conn)); ; {
		method, uri, header, err := readRequest(requests)
		if err != nil {
			return
		}
		answer := func(status, rest string) {
			fmt.Fprintf(conn, "RTSP/1.0 %s\r\nCSeq: %s\r\n%s", status, header.Get("CSeq"), rest)
		}
		port := clientPort.FindStringSubmatch(header.Get("Transport"))
		switch {
		case method != "OPTIONS" && !s.Admits(method, uri, header.Get("Authorization")):
			answer("401 Unauthorized", "WWW-Authenticate: "+s.Challenge+"\r\n\r\n")
		case method == "DESCRIBE":
			answer("200 OK", fmt.Sprintf("Content-Type: application/sdp\r\nContent-Length: %d\r\n\r\n%s", len(s.SDP), s.SDP))
		case method == "SETUP" && s.OnlyUDP == (port == nil):
			answer("461 Unsupported Transport", "\r\n")
		case method == "SETUP":
			if port != nil {
				udp, err := net.Dial("udp", "127.0.0.1:"+port[1])
				if err != nil {
					return
				}
				defer udp.Close()
				send = func(packet []byte) { _, _ = udp.Write(packet) }
			}
			answer("200 OK", "Session: 1\r\nTransport: "+header.Get("Transport")+"\r\n\r\n")
		case method == "PLAY":
			answer("200 OK", "Session: 1\r\n\r\n")
			time.AfterFunc(s.Wait, func() { s.Play(ctx, send) })
		default:
			answer("200 OK", "\r\n")
		}
	}
}

// readRequest skips any packets that the client interleaves.
func readRequest(requests *textproto.Reader) (method, uri string, header textproto.MIMEHeader, err error) {
	for head, err := requests.R.Peek(4); err == nil && head[0] == '$'; head, err = requests.R.Peek(4) {
		_, _ = requests.R.Discard(4 + int(head[2])<<8 + int(head[3]))
	}
	line, err := requests.ReadLine()
	if err != nil {
		return "", "", nil, err
	}
	method, uri, _ = strings.Cut(strings.TrimSuffix(line, " RTSP/1.0"), " ")
	header, err = requests.ReadMIMEHeader()
	return method, uri, header, err
}
