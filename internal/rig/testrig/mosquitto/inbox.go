package mosquitto

import (
	"encoding/json"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	paho "github.com/eclipse/paho.mqtt.golang"

	"talkerd/fusion"
	"talkerd/internal/output/mqtt"
)

// patience is far more than anything takes, so that a busy machine fails no test.
const patience = 90 * time.Second

// Eventually waits for something to become true, and fails the test if it does not.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(40 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited in vain until %s", what)
		}
	}
}

// Message is one delivery. Its Topic is without the room's prefix.
type Message struct {
	Topic, Payload string
	QoS            byte
	// Retained is true if the message was published before the subscription began.
	Retained bool
}

// Inbox holds all that a subscriber to one room has been sent.
type Inbox struct {
	t        testing.TB
	broker   mqtt.Broker
	client   paho.Client
	prefix   string
	mu       sync.Mutex
	messages []Message
}

// Subscribe listens to a room, on any broker, until the test ends.
func Subscribe(t testing.TB, broker mqtt.Broker, room string) *Inbox {
	t.Helper()
	in := &Inbox{t: t, broker: broker, prefix: mqtt.Prefix(room)}
	in.Rejoin()
	return in
}

// Rejoin subscribes again, to a broker that has restarted. What has come so far is kept.
func (in *Inbox) Rejoin() {
	in.t.Helper()
	// Without a keep-alive, it waits out a frozen broker.
	client := paho.NewClient(paho.NewClientOptions().AddBroker(in.broker.Address).SetAutoReconnect(false).SetKeepAlive(0).
		SetUsername(in.broker.Username).SetPassword(in.broker.Password).SetTLSConfig(in.broker.TLS))
	in.await(client.Connect())
	in.t.Cleanup(func() { client.Disconnect(100) })
	in.client = client
	in.await(client.Subscribe(in.prefix+"#", 1, func(_ paho.Client, m paho.Message) {
		in.mu.Lock()
		defer in.mu.Unlock()
		in.messages = append(in.messages, Message{strings.TrimPrefix(m.Topic(), in.prefix), string(m.Payload()), m.Qos(), m.Retained()})
	}))
}

// Send publishes on one of the room's topics, and waits until the broker has it.
func (in *Inbox) Send(topic, payload string, retain bool) {
	in.t.Helper()
	in.await(in.client.Publish(in.prefix+topic, 1, retain, payload))
}

func (in *Inbox) await(request paho.Token) {
	in.t.Helper()
	if !request.WaitTimeout(patience) || request.Error() != nil {
		in.t.Fatalf("the broker has not agreed: %v", request.Error())
	}
}

// Subscribe listens to a room on this broker, if that needs no login.
func (b *Broker) Subscribe(room string) *Inbox {
	b.t.Helper()
	return Subscribe(b.t, mqtt.Broker{Address: "tcp://" + b.Port().Address}, room)
}

// SubscribeUnder listens to the topics that start with prefix, in place of a room's.
func (b *Broker) SubscribeUnder(prefix string) *Inbox {
	b.t.Helper()
	in := &Inbox{t: b.t, broker: mqtt.Broker{Address: "tcp://" + b.Port().Address}, prefix: prefix}
	in.Rejoin()
	return in
}

// Messages returns everything so far, in order.
func (in *Inbox) Messages() []Message {
	in.mu.Lock()
	defer in.mu.Unlock()
	return slices.Clone(in.messages)
}

// Payloads returns what has come on one topic so far.
func (in *Inbox) Payloads(topic string) (payloads []string) {
	for _, m := range in.Messages() {
		if m.Topic == topic {
			payloads = append(payloads, m.Payload)
		}
	}
	return payloads
}

// Latest returns the last payload on a topic, or "".
func (in *Inbox) Latest(topic string) string {
	payloads := append([]string{""}, in.Payloads(topic)...)
	return payloads[len(payloads)-1]
}

// Await waits until the latest payload on a topic contains text.
func (in *Inbox) Await(topic, text string) {
	in.t.Helper()
	defer func() {
		if in.t.Failed() {
			in.t.Logf("%s has had %q", topic, in.Payloads(topic))
		}
	}()
	Eventually(in.t, topic+" says "+text, func() bool { return strings.Contains(in.Latest(topic), text) })
}

// Events returns the events so far, less repeats, as a subscriber is told to remove them.
func (in *Inbox) Events() (events []fusion.Event) {
	in.t.Helper()
	for _, payload := range in.Payloads(mqtt.EventsTopic) {
		var event fusion.Event
		check(in.t, json.Unmarshal([]byte(payload), &event))
		if !slices.ContainsFunc(events, func(e fusion.Event) bool { return e.Epoch == event.Epoch && e.Seq == event.Seq }) {
			events = append(events, event)
		}
	}
	return events
}
