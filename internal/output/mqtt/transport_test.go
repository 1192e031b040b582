package mqtt_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/net/websocket"

	"talkerd/config"
	"talkerd/internal/output/mqtt"
	"talkerd/internal/rig/testrig"
	"talkerd/internal/rig/testrig/mosquitto"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func write(t *testing.T, path string, contents []byte) {
	t.Helper()
	if err := os.WriteFile(path, contents, 0o600); err != nil {
		t.Fatal(err)
	}
}

// visit connects, publishes and signs off.
func visit(t *testing.T, broker mqtt.Broker) error {
	t.Helper()
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	return newRoom(t, broker).Run(ctx, func(error) { stop() })
}

// relayTo joins WebSocket clients to the broker until ctx ends.
func relayTo(ctx context.Context, broker *mosquitto.Broker) websocket.Server {
	return websocket.Server{Handler: func(client *websocket.Conn) {
		client.PayloadType = websocket.BinaryFrame
		context.AfterFunc(ctx, func() { client.Close() })
		broker.Relay(client)
	}}
}

// websocketTo returns a way to the broker by WebSocket, and a function that cuts it without a word.
func websocketTo(t *testing.T, broker *mosquitto.Broker) (way mqtt.Broker, cut func()) {
	t.Helper()
	ctx, cut := context.WithCancel(t.Context())
	server := httptest.NewServer(relayTo(ctx, broker))
	t.Cleanup(server.Close)
	return mqtt.Broker{Address: "ws://" + server.Listener.Addr().String() + "/mqtt"}, cut
}

func TestWrongPasswordIsExplained(t *testing.T) {
	const password = "p@ss#/%23@"
	broker := plain(mosquitto.New(t, mosquitto.Login(t, "den", password)...))
	broker.Username, broker.Password = "den", password
	if err := visit(t, broker); err != nil {
		t.Errorf("with the right password: %v", err)
	}
	broker.Password += "x"
	if err := visit(t, broker); err == nil || !strings.Contains(err.Error(), "mqtt.password_file") || strings.Contains(err.Error(), password) {
		t.Errorf("with a wrong password: %v", err)
	}
}

func TestTLSNeedsTheAuthorityAndTheClientCertificate(t *testing.T) {
	certificate := testrig.NewCertificate(t, net.IP{127, 0, 0, 1})
	certFile, keyFile := certificate.CertFile, certificate.KeyFile
	address := mosquitto.New(t, "cafile "+certFile, "certfile "+certFile, "keyfile "+keyFile, "require_certificate true").Port().Address

	for settings, works := range map[string]bool{
		"ca: cert.pem, cert: cert.pem, key: key.pem": true,
		"cert: cert.pem, key: key.pem":               false,
		"ca: cert.pem":                               false,
	} {
		path := filepath.Join(filepath.Dir(certFile), "room.yaml")
		write(t, path, fmt.Appendf(nil, "{room: {name: den}, array: {device: x, microphones: [{channel: 1}]}, mqtt: {broker: 'ssl://%s', %s}}", address, settings))
		loaded := must(config.Load(path)).MQTT
		if err := visit(t, mqtt.Broker{Address: loaded.Broker, TLS: loaded.TLS}); (err == nil) != works {
			t.Errorf("with %s: %v", settings, err)
		}
	}
}

func TestSecureWebSocketNeedsTheAuthority(t *testing.T) {
	broker, certificate := mosquitto.New(t), testrig.NewCertificate(t, net.IP{127, 0, 0, 1})
	server := httptest.NewUnstartedServer(relayTo(t.Context(), broker))
	server.TLS, server.Config.ErrorLog = certificate.TLS, slog.NewLogLogger(slog.DiscardHandler, slog.LevelDebug)
	server.StartTLS()
	t.Cleanup(server.Close)
	way := mqtt.Broker{Address: "wss://" + server.Listener.Addr().String() + "/mqtt?token=secret"}
	if err := visit(t, way); err == nil || !strings.Contains(err.Error(), "certificate") || strings.Contains(err.Error(), "secret") {
		t.Errorf("without the authority: %v", err)
	}
	way.TLS = certificate.TLS
	if err := visit(t, way); err != nil {
		t.Error(err)
	}
}

func TestEmbeddedBrokerRetainsAndDeliversToTheLast(t *testing.T) {
	temporary := t.TempDir()
	t.Setenv("TMPDIR", temporary)
	embedded := must(mqtt.StartEmbedded("127.0.0.1:0", slog.New(slog.DiscardHandler)))
	broker := mqtt.Broker{Address: embedded.Address}
	r := newRoom(t, broker)
	r.Retain("state", []byte("silence"))
	early := mosquitto.Subscribe(t, broker, "den")
	stop, outcome := r.start(t)
	early.Await("available", "online")
	late := mosquitto.Subscribe(t, broker, "den")
	late.Await("state", "silence")
	r.happen(20)
	wantEvents(t, late, 1, 20)
	stop()
	if err := <-outcome; err != nil {
		t.Error(err)
	}
	embedded.Close()
	late.Await("available", "offline")
	if left, _ := filepath.Glob(filepath.Join(temporary, "talkerd-*")); left != nil {
		t.Errorf("left behind: %q", left)
	}
}

func TestEmbeddedBrokerReportsABusyPort(t *testing.T) {
	taken := must(net.Listen("tcp", "127.0.0.1:0"))
	defer taken.Close()
	if _, err := mqtt.StartEmbedded(taken.Addr().String(), slog.New(slog.DiscardHandler)); !errors.Is(err, mqtt.ErrCannotListen) {
		t.Errorf("got %v", err)
	}
}
