package mqtt

import (
	"sync/atomic"

	paho "github.com/eclipse/paho.mqtt.golang"
)

// Discovery is a retained message, outside the room's prefix, that describes the room to a hub.
type Discovery struct {
	Topic   string
	Payload []byte
	// BirthTopic says "online" when the hub has started, and wants everything again.
	BirthTopic string
	// Retract returns the message that undoes what only an earlier Payload described, or nil if none is needed.
	Retract func(earlier []byte) []byte
}

// announcer is a Discovery, and what of it has yet to be sent.
type announcer struct {
	Discovery
	due        atomic.Bool
	retraction atomic.Pointer[[]byte]
}

// Discover has d published on each connect, from the next Run on.
func (p *Publisher) Discover(d Discovery) { p.announcer = &announcer{Discovery: d} }

// watchHub subscribes before anything is published, and so is sent what an earlier run left.
func (p *Publisher) watchHub(c *connection) {
	a := p.announcer
	if a == nil {
		return
	}
	a.due.Store(true)
	c.client.Subscribe(a.Topic, atMostOnce, func(_ paho.Client, earlier paho.Message) {
		if retraction := a.Retract(earlier.Payload()); earlier.Retained() && retraction != nil {
			a.retraction.Store(&retraction)
			p.wake()
		}
	})
	c.client.Subscribe(a.BirthTopic, atLeastOnce, func(_ paho.Client, birth paho.Message) {
		if !birth.Retained() && string(birth.Payload()) == "online" {
			a.due.Store(true)
			p.outbox.resendAll()
			p.wake()
		}
	})
}

func (p *Publisher) publishDiscovery(c *connection) (requests []paho.Token) {
	a := p.announcer
	if a == nil {
		return nil
	}
	send := func(payload []byte) {
		p.metrics.Published.Inc()
		requests = append(requests, c.client.Publish(a.Topic, atLeastOnce, true, payload))
	}
	retraction := a.retraction.Swap(nil)
	if retraction != nil {
		send(*retraction)
	}
	if a.due.Swap(false) || retraction != nil {
		send(a.Payload)
	}
	return requests
}
