// Package mqtt takes a room's news to a broker: events from the journal, in
// order and at least once; retained topics whenever they change and on each
// connect; positions only while they are fresh. It also has the embedded broker.
package mqtt

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	paho "github.com/eclipse/paho.mqtt.golang"

	"talkerd/internal/output/journal"
	"talkerd/internal/output/metrics"
)

// The topics under a room's Prefix. A zone's name follows ZoneTopic.
const (
	AvailableTopic = "available"
	EnabledTopic   = "enabled/state"
	SwitchTopic    = "enabled/set"
	EventsTopic    = "events"
	StateTopic     = "state"
	PositionTopic  = "position"
	SpeakersTopic  = "speakers"
	StatusTopic    = "status"
	ZoneTopic      = "zone/"
)

const (
	atMostOnce, atLeastOnce = 0, 1

	// batch is how many events are in flight at once. State and positions go out between batches.
	batch = 16
	// stale is the age at which a position would point a camera at the past.
	stale = time.Second
	// grace is how long a stopping daemon goes on publishing.
	grace = 1500 * time.Millisecond
)

// Prefix returns what all of a room's topics start with.
func Prefix(room string) string { return "talkerd/" + room + "/" }

// Publisher speaks for one room. Retain and Position never wait for the broker.
type Publisher struct {
	broker    Broker
	room      string
	events    *journal.Journal
	metrics   *metrics.Metrics
	outbox    outbox
	news      chan struct{}
	commands  map[string]func(payload []byte)
	snapshot  atomic.Pointer[func() []byte]
	refused   error
	announcer *announcer // nil without discovery
}

// NewPublisher returns a publisher that has yet to Run.
func NewPublisher(broker Broker, room string, events *journal.Journal, m *metrics.Metrics) *Publisher {
	return &Publisher{
		broker: broker, room: room, events: events, metrics: m,
		outbox: outbox{retained: map[string][]byte{}}, news: make(chan struct{}, 1), commands: map[string]func([]byte){},
	}
}

// Retain sets the value of a retained topic. It is published if it has changed.
func (p *Publisher) Retain(topic string, payload []byte) {
	if p.outbox.retain(topic, payload) {
		p.wake()
	}
}

// Position offers a frame, whose last sample was captured at the given time.
func (p *Publisher) Position(payload []byte, captured time.Time) {
	if p.outbox.place(position{payload, captured}) {
		p.metrics.PositionsDropped.Inc()
	}
	p.wake()
}

func (p *Publisher) wake() {
	select {
	case p.news <- struct{}{}:
	default:
	}
}

// Run connects, calls connected, and publishes until the connection fails. A broker
// that forbids publishing is a failure. When ctx ends it publishes what is left and "offline", and returns nil.
func (p *Publisher) Run(ctx context.Context, connected func()) error {
	graced, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(grace, cancel) })()

	err := p.session(ctx, graced, nil, connected)
	if errors.Is(err, errNoEcho) {
		var warning error
		if warning, err = p.askPermission(graced); err == nil {
			err = p.session(ctx, graced, warning, connected)
		}
	}
	if errors.Is(err, io.EOF) || errors.Is(err, syscall.ECONNRESET) {
		return fmt.Errorf("%w; if this repeats, another daemon has the room name %s, and the broker allows one %s", err, p.room, p.clientID())
	}
	return err
}

func (p *Publisher) clientID() string { return "talkerd-" + p.room }

// session is one connection. It sends no event before it has heard its own echo, unless a warning says that there is none.
func (p *Publisher) session(ctx, graced context.Context, warning error, connected func()) error {
	c, err := p.broker.connect(graced, paho.NewClientOptions().SetClientID(p.clientID()).
		SetWill(Prefix(p.room)+AvailableTopic, "offline", atLeastOnce, true))
	if err != nil {
		return err
	}
	defer c.abandon()
	if err := p.awaitCommands(c); err != nil {
		return err
	}
	// The broker's answer does not matter: one that forbids reading merely keeps its old zones.
	c.client.Subscribe(Prefix(p.room)+ZoneTopic+"+", atMostOnce, p.clearRemovedZone)
	p.watchHub(c)
	p.outbox.resendAll()
	// State goes first, so that nobody sees "online" beside what a crashed daemon left.
	if err := p.flush(c, nil); err != nil {
		return err
	}
	if warning == nil {
		err = p.announceAndListen(c)
	} else {
		err = p.announce(c, "online")
	}
	if err != nil {
		return err
	}
	p.refused = cmp.Or(p.refused, warning)
	connected()
	return p.publishUntil(ctx, c)
}

func (p *Publisher) publishUntil(ctx context.Context, c *connection) error {
	for {
		stopping := ctx.Err() != nil
		entries := p.events.Unpublished(batch)
		switch err := p.flush(c, entries); {
		case err != nil:
			return err
		case len(entries) > 0:
			continue
		case stopping:
			return p.signOff(c)
		}
		select {
		case <-p.news:
		case <-p.events.Appended():
		case <-ctx.Done():
		case <-c.alive.Done():
			return context.Cause(c.alive)
		}
	}
}

func (p *Publisher) clearRemovedZone(_ paho.Client, found paho.Message) {
	if found.Retained() {
		p.outbox.clearUnknown(strings.TrimPrefix(found.Topic(), Prefix(p.room)))
		p.wake()
	}
}

// flush publishes the outbox and a batch of events.
func (p *Publisher) flush(c *connection, entries []journal.Entry) error {
	requests := p.publishDiscovery(c)
	retained, newest := p.outbox.take()
	for _, m := range retained {
		requests = append(requests, p.publish(c, m, atLeastOnce, true))
	}
	if newest != nil {
		p.publishPosition(c, *newest)
	}
	for _, entry := range entries {
		requests = append(requests, p.publish(c, message{EventsTopic, entry.Payload}, atLeastOnce, false))
	}
	p.publishSnapshot(c)
	if err := c.await(requests...); err != nil || len(entries) == 0 {
		return err
	}
	p.events.Published(entries[len(entries)-1].Seq)
	return nil
}

func (p *Publisher) publishPosition(c *connection, newest position) {
	age := time.Since(newest.captured)
	if age > stale {
		p.metrics.PositionsDropped.Inc()
		return
	}
	p.publish(c, message{PositionTopic, newest.payload}, atMostOnce, false)
	p.metrics.PublishDelay.Observe(max(age, 0).Seconds())
}

func (p *Publisher) publish(c *connection, m message, qos byte, retain bool) paho.Token {
	p.metrics.Published.Inc()
	return c.client.Publish(Prefix(p.room)+m.topic, qos, retain, m.payload)
}

func (p *Publisher) announce(c *connection, availability string) error {
	return c.await(p.publish(c, message{AvailableTopic, []byte(availability)}, atLeastOnce, true))
}

func (p *Publisher) signOff(c *connection) error {
	if err := p.announce(c, "offline"); err != nil {
		return err
	}
	c.leave()
	return nil
}
