package config

import (
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"

	"talkerd/internal/input/media"
)

// url reads an address with one of the given schemes, or any if none is given.
// No message repeats the address, which may hold a secret.
func (v value) url(example string, schemes ...string) *url.URL {
	text := v.text()
	address, err := url.Parse(text)
	switch {
	case strings.Contains(text, "@") && (err != nil || address.User != nil || address.Fragment != ""):
		v.refuse("has a login in its address, where logs and process lists would show it",
			"take it out; give username and password_file beside it")
	case err != nil || address.Hostname() == "" || address.Port() != "" && !isPort(address.Port()):
		v.refuse("is not an address", "write it like "+example)
	case len(schemes) > 0 && !slices.Contains(schemes, address.Scheme):
		v.refuse(fmt.Sprintf("uses %.20s://, which is not supported", address.Scheme), "use one of "+strings.Join(schemes, ", "))
	default:
		return address
	}
	return &url.URL{}
}

func isPort(text string) bool {
	_, err := strconv.ParseUint(text, 10, 16)
	return err == nil
}

// source reads a stream's address or a file's path. A file must exist; a stream, its
// SDP file or a device is live, and may appear later.
func (v value) source(example string, schemes ...string) (source string, live bool) {
	if strings.Contains(v.text(), "://") {
		return v.url(example, schemes...).String(), true
	}
	path := v.path()
	info, err := os.Stat(path)
	switch {
	case err != nil && strings.HasPrefix(path, "/dev/") && !strings.HasPrefix(path, "/dev/shm/"):
		return path, true
	case err != nil:
		v.refuse(fmt.Sprintf("%s %v", path, withoutPath(err)), pathRemedy)
	case info.IsDir():
		v.refuse(path+" is a folder", "name a recording in it")
	default:
		return path, media.IsLive(path)
	}
	return "", false
}

// listen reads where a server listens, and says whether only this host can reach it.
func (v value) listen(usual string) (address string, loopback bool) {
	if !v.given() {
		return usual, true
	}
	host, port, err := net.SplitHostPort(v.text())
	if err != nil || !isPort(port) {
		v.refuse(fmt.Sprintf("%.60q is not an address and a port", v.text()), "write it like "+usual)
	}
	if host == "localhost" {
		host = "127.0.0.1"
	}
	ip, err := netip.ParseAddr(host)
	return net.JoinHostPort(host, port), err == nil && ip.IsLoopback()
}

// login reads a section's username and password_file.
func (s section) login() (username, password string) {
	if s["password_file"].given() {
		s["username"].require("give the name that goes with password_file")
	}
	return s["username"].text(), s["password_file"].secret()
}

// streamLogin reads the login of a source, which only an address can have.
func (s section) streamLogin(source string) (username, password string) {
	if s["source"].sound() && !strings.Contains(source, "://") {
		for _, key := range []string{"username", "password_file"} {
			s[key].forbid("has no effect on a file or a device", "remove it, or give an address in "+s["source"].key)
		}
	}
	return s.login()
}
