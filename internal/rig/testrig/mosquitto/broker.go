// Package mosquitto gives tests a real MQTT broker that they can kill and
// freeze, and a subscriber that remembers what it is sent.
package mosquitto

import (
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"talkerd/internal/input/child"
	"talkerd/internal/rig/testrig"
)

// Broker is a Mosquitto on a Unix socket, behind loopback ports that stay the
// test's own while it is down, so that a retrying client can reach nobody else.
type Broker struct {
	t              testing.TB
	config, socket string
	process        *exec.Cmd
}

// New starts a broker that lasts as long as the test. Settings are lines of mosquitto.conf.
func New(t testing.TB, settings ...string) *Broker {
	t.Helper()
	folder, err := os.MkdirTemp("", "mosquitto") //nolint:usetesting // the test's own folder has too long a name for a socket
	check(t, err)
	self, err := user.Current()
	check(t, err)
	b := &Broker{t: t, config: filepath.Join(folder, "mosquitto.conf"), socket: filepath.Join(folder, "socket")}
	lines := append([]string{"user " + self.Username, "listener 0 " + b.socket, "allow_anonymous true", "max_queued_messages 0", "max_inflight_messages 0"}, settings...)
	check(t, os.WriteFile(b.config, []byte(strings.Join(lines, "\n")+"\n"), 0o600))
	t.Cleanup(func() {
		b.Kill()
		check(t, os.RemoveAll(folder))
	})
	b.Start()
	return b
}

// Login returns the settings that admit one user and nobody else.
func Login(t testing.TB, username, password string) []string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "passwords")
	check(t, os.WriteFile(path, fmt.Appendf(nil, "%s:%s\n", username, password), 0o600))
	check(t, exec.Command(testrig.Program(t, "mosquitto_passwd"), "-U", path).Run())
	return []string{"allow_anonymous false", "password_file " + path}
}

// Start starts a broker that was killed. It remembers nothing.
func (b *Broker) Start() {
	b.t.Helper()
	b.process = child.Command(b.t.Context(), testrig.Program(b.t, "mosquitto"), "-c", b.config)
	check(b.t, b.process.Start())
	Eventually(b.t, "Mosquitto listens", func() bool {
		probe, err := b.Dial()
		return err == nil && probe.Close() == nil
	})
}

// Kill ends the broker as a crash would.
func (b *Broker) Kill() {
	if b.process != nil && b.process.Process != nil {
		_ = b.process.Process.Kill()
		_ = b.process.Wait()
	}
	b.process = nil
}

// Reload has the broker read its ACL again, with its clients still connected.
func (b *Broker) Reload() { check(b.t, b.process.Process.Signal(syscall.SIGHUP)) }

// Freeze stops the broker with its connections open.
func (b *Broker) Freeze() { testrig.Freeze(b.process.Process, true) }

// Thaw lets a frozen broker go on.
func (b *Broker) Thaw() { testrig.Freeze(b.process.Process, false) }

// Dial connects to the broker's socket.
func (b *Broker) Dial() (net.Conn, error) { return net.Dial("unix", b.socket) }

// Port is a way to the broker.
type Port struct {
	// Address is like 127.0.0.1:40123.
	Address string
	// Shut, while true, turns new connections away.
	Shut atomic.Bool
}

// Port opens a new way to the broker.
func (b *Broker) Port() *Port {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(b.t, err)
	b.t.Cleanup(func() { listener.Close() })
	port := &Port{Address: listener.Addr().String()}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			if port.Shut.Load() {
				client.Close()
				continue
			}
			go b.Relay(client)
		}
	}()
	return port
}

// Relay joins a client to the broker until either hangs up.
func (b *Broker) Relay(client io.ReadWriteCloser) {
	defer client.Close()
	server, err := b.Dial()
	if err != nil {
		return
	}
	go func() {
		_, _ = io.Copy(server, client)
		server.Close()
	}()
	_, _ = io.Copy(client, server)
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
