package mqtt_test

import (
	"bytes"
	"context"
	"io"
	"net"
	"os"
	"path/filepath"
	"testing"

	"talkerd/internal/output/mqtt"
	"talkerd/internal/rig/testrig"
	"talkerd/internal/rig/testrig/mosquitto"
)

// guardedBy starts a broker at which anonymous clients may read everything, and the user den what the rule says.
func guardedBy(t *testing.T, rule string) (*mosquitto.Broker, mqtt.Broker) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "acl")
	if err := os.WriteFile(path, []byte("topic readwrite #\nuser den\ntopic "+rule+"\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	// With the rig's unlimited queue, Mosquitto 2.0.11 hangs up at a forbidden message. This is its default.
	broker := mosquitto.New(t, "acl_file "+path, "max_queued_messages 1000")
	way := plain(broker)
	way.Username, way.Password = "den", "secret"
	return broker, way
}

func TestEventsWaitWhileTheBrokerForbidsPublishing(t *testing.T) {
	t.Parallel()
	for _, rule := range []string{"readwrite talkerd/other/#", "read talkerd/den/#"} {
		_, way := guardedBy(t, rule)
		r := newRoom(t, way)
		for _, events := range []int{0, 3} {
			r.happen(events)
			ctx, stop := context.WithCancel(t.Context())
			testrig.WantError(t, r.Run(ctx, stop), "forbids publishing", "talkerd/den/#")
			if kept := len(r.journal.Unpublished(10)); kept != events || ctx.Err() != nil {
				t.Errorf("with %q, %d of %d events are kept; connected: %v", rule, kept, events, ctx.Err() != nil)
			}
			stop()
		}
	}
}

func TestEventsFlowForARoomThatMayPublishButNotRead(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		rule    string
		old     bool
		warning string
	}{
		{"write talkerd/den/#", false, "it takes them"},
		{"write talkerd/den/events", false, "it takes them"},
		{"write talkerd/den/#", true, "may be thrown away"},
	} {
		broker, way := guardedBy(t, c.rule)
		if c.old {
			way.Address = withoutMQTT5(t, broker)
		}
		inbox, r := broker.Subscribe("den"), newRoom(t, way)
		r.happen(3)
		ctx, stop := context.WithCancel(t.Context())
		if err := r.Run(ctx, stop); err != nil {
			t.Error(err)
		}
		stop()
		wantEvents(t, inbox, 1, 3)
		testrig.WantError(t, r.Refused(), c.warning)
	}
}

// withoutMQTT5 returns a way to the broker that turns MQTT 5 away, as an older broker does.
func withoutMQTT5(t *testing.T, broker *mosquitto.Broker) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			opening := make([]byte, 10)
			if _, err := io.ReadFull(client, opening); err != nil || bytes.Contains(opening, []byte("MQTT\x05")) {
				_, _ = client.Write([]byte{0x20, 2, 0, 1}) // CONNACK: unacceptable protocol version
				client.Close()
				continue
			}
			go broker.Relay(struct {
				io.Reader
				io.WriteCloser
			}{io.MultiReader(bytes.NewReader(opening), client), client})
		}
	}()
	return "tcp://" + listener.Addr().String()
}
