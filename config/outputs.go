package config

import (
	"crypto/tls"
	"net"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// Where the daemon listens unless the room file says otherwise.
const (
	DefaultMQTTListen = "127.0.0.1:1883"
	DefaultHTTPListen = "127.0.0.1:8753"
)

// MQTT says where events are published.
type MQTT struct {
	// Broker is a tcp, ssl, ws or wss address with its port. Empty, the embedded broker runs at Listen.
	Broker, Listen     string
	Username, Password string
	// TLS is set for ssl and wss.
	TLS *tls.Config
	// Snapshot has the camera's picture published at each new turn.
	Snapshot bool
	// HomeAssistant has the room announced as a device.
	HomeAssistant bool
}

// brokerSchemes maps each spelling of a transport to the usual one and its port.
var brokerSchemes = map[string]struct{ scheme, port string }{
	"tcp": {"tcp", "1883"}, "mqtt": {"tcp", "1883"},
	"ssl": {"ssl", "8883"}, "mqtts": {"ssl", "8883"},
	"ws": {"ws", "80"}, "wss": {"wss", "443"},
}

func readMQTT(v value) MQTT {
	fields := v.section("broker", "username", "password_file", "ca", "cert", "key", "listen", "snapshot", "home_assistant")
	if !fields["broker"].given() {
		return readEmbeddedBroker(fields)
	}
	fields["listen"].forbid("is for the embedded broker, which does not run when mqtt.broker is given", "remove one of the two")
	address := fields["broker"].url("tcp://broker.example:1883", "tcp", "ssl", "ws", "wss", "mqtt", "mqtts")
	transport := brokerSchemes[address.Scheme]
	address.Scheme = transport.scheme
	if address.Port() == "" {
		address.Host = net.JoinHostPort(address.Hostname(), transport.port)
	}
	settings := MQTT{Broker: address.String(), Snapshot: fields["snapshot"].flag(), HomeAssistant: fields["home_assistant"].flag()}
	settings.Username, settings.Password = fields.login()
	switch address.Scheme {
	case "ssl", "wss":
		settings.TLS = readTLS(fields)
	case "tcp", "ws":
		for _, key := range []string{"ca", "cert", "key"} {
			fields[key].forbid("has no effect without TLS", "start mqtt.broker with ssl:// or wss://")
		}
	}
	return settings
}

func readEmbeddedBroker(fields section) MQTT {
	for _, key := range []string{"username", "password_file", "ca", "cert", "key"} {
		fields[key].forbid("has no effect on the embedded broker", "name your broker in mqtt.broker")
	}
	listen, loopback := fields["listen"].listen(DefaultMQTTListen)
	if !loopback {
		fields["listen"].refuse("is not a loopback address, and the embedded broker has no login",
			"use 127.0.0.1, or run a broker for the network and name it in mqtt.broker")
	}
	return MQTT{Listen: listen, Snapshot: fields["snapshot"].flag(), HomeAssistant: fields["home_assistant"].flag()}
}

func readTLS(fields section) *tls.Config {
	settings := &tls.Config{MinVersion: tls.VersionTLS12}
	if ca := fields["ca"]; ca.given() {
		_, settings.RootCAs = ca.certificates()
	}
	cert, key := fields["cert"], fields["key"]
	if !cert.given() && !key.given() {
		return settings
	}
	cert.require("give the client certificate that goes with mqtt.key")
	key.require("give the private key that goes with mqtt.cert")
	pair, err := tls.X509KeyPair(cert.contents(), key.contents())
	if err != nil && key.sound() {
		cert.refuse("cannot be used with mqtt.key: "+err.Error(), "name a certificate and its unencrypted key, both in PEM form")
	}
	settings.Certificates = []tls.Certificate{pair}
	return settings
}

// Retention bounds the events on disk, published or not. Zero means the default.
type Retention struct {
	Age    time.Duration
	Events uint64
}

func readRetention(v value) Retention {
	fields := v.section("days", "events")
	return Retention{
		Age:    time.Duration(fields["days"].number(0.01, 3650, "in days") * float64(24*time.Hour)),
		Events: uint64(fields["events"].number(100, 1e6, "as a number of events")),
	}
}

// Where the systemd unit reads room files and keeps their state.
const serviceRooms, serviceState = "/etc/talkerd", "/var/lib/talkerd"

// StateFile returns the path of one of the room's own files, or "" if it has no state folder.
func (r *Room) StateFile(name string) string {
	if r.StateDir == "" {
		return ""
	}
	return filepath.Join(r.StateDir, r.Name, name)
}

// readStateDir returns "" for a user who has no home. A command that is given
// one of the service's room files finds the service's privacy switch.
func readStateDir(v value, roomFile string) string {
	if v.given() {
		return v.path()
	}
	if folder, _, _ := strings.Cut(os.Getenv("STATE_DIRECTORY"), ":"); folder != "" {
		return folder
	}
	if path, _ := filepath.Abs(roomFile); filepath.Dir(path) == serviceRooms {
		return serviceState
	}
	if folder := os.Getenv("XDG_STATE_HOME"); folder != "" {
		return filepath.Join(folder, "talkerd")
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return ""
	}
	return filepath.Join(home, ".local", "state", "talkerd")
}

// DefaultModels returns the folder of fetched models for a user who names no room, or "" if they have no home.
func DefaultModels() string { return modelsIn(readStateDir(value{}, "")) }

// modelsIn returns the folder that all rooms of a state folder share.
func modelsIn(stateDir string) string {
	if stateDir == "" {
		return ""
	}
	return filepath.Join(stateDir, "models")
}
