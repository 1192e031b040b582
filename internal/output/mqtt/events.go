package mqtt

import (
	"bytes"
	"errors"
	"fmt"
	"time"

	paho "github.com/eclipse/paho.mqtt.golang"

	"talkerd/internal/output/journal"
)

const (
	// batch is how many events are in flight at once. State and positions go out between batches.
	batch = 16
	// presumption is how long events go without proof before proof is sought again.
	presumption = time.Minute
)

// courier knows how the delivery of events can be proved on a connection. The
// acknowledgement of MQTT 3.1.1 proves nothing, so it uses the first of these that works:
//
//  1. The event comes back on the room's own subscription.
//  2. It is sent on a second connection, in MQTT 5, whose acknowledgement says whether it was taken.
//  3. It is presumed delivered. The journal marks it, and offers it again once there is proof.
type courier struct {
	echoes chan []byte
	// enquiry is the second connection, if that is in use.
	enquiry *enquiry
	// presumeUntil is in the future while there is no proof to be had.
	presumeUntil time.Time
	// proven says that the latest events were, and refused that none is to be sent until the next recheck.
	proven, refused bool
	trouble         error
}

func (c *courier) closeEnquiry() {
	if c.enquiry != nil {
		c.enquiry.close()
		c.enquiry = nil
	}
}

func (s *session) subscribeToEvents() error {
	s.courier.echoes = make(chan []byte, 2*batch)
	if s.hungUpOnEvents {
		s.hungUpOnEvents = false
		s.courier.enquiry, _ = s.broker.enquire(s.alive, s.secondID()) // Without MQTT 5 there is only the first connection.
	}
	return s.await(s.client.Subscribe(s.topic(EventsTopic), atMostOnce, forwardTo(s.courier.echoes)))
}

// forwardTo returns a handler that passes on each new message that the channel has room for.
func forwardTo(echoes chan<- []byte) paho.MessageHandler {
	return func(_ paho.Client, m paho.Message) {
		if !m.Retained() {
			select {
			case echoes <- m.Payload():
			default:
			}
		}
	}
}

// deliver publishes the outbox and a batch of events, and reports whether there were any.
func (s *session) deliver() (busy bool, err error) {
	c, limit := &s.courier, 1 // Only one is repeated if its echo does not come.
	presuming := time.Now().Before(c.presumeUntil)
	if c.proven || presuming {
		limit = batch
	}
	var entries []journal.Entry
	if !c.refused {
		entries = s.events.Unpublished(limit)
	}
	switch {
	case len(entries) == 0:
		return false, s.flush()
	case c.enquiry != nil:
		if err := s.flush(); err != nil {
			return true, err
		}
		return true, s.deliverWithReceipts(entries)
	}

	payloads := make([][]byte, len(entries))
	for i, entry := range entries {
		payloads[i] = entry.Payload
	}
	if err := s.flush(payloads...); err != nil {
		s.hungUpOnEvents = errors.Is(err, errHungUp)
		return true, err
	}
	if presuming {
		s.events.Presumed(entries[len(entries)-1].Seq)
		return true, nil
	}
	return true, s.proveByEcho(entries)
}

// proveByEcho waits to hear events that were sent, and turns to MQTT 5 if one does not come.
func (s *session) proveByEcho(entries []journal.Entry) error {
	for _, entry := range entries {
		heard, err := s.awaitEcho(s.courier.echoes, func(echo []byte) bool { return bytes.Equal(echo, entry.Payload) })
		if err != nil {
			return err
		}
		if !heard {
			s.courier.proven = false
			if s.courier.enquiry, err = s.broker.enquire(s.alive, s.secondID()); err != nil {
				s.presume()
				s.events.Presumed(entries[len(entries)-1].Seq)
			}
			return nil
		}
		if s.proved(entry) {
			return nil
		}
	}
	return nil
}

func (s *session) deliverWithReceipts(entries []journal.Entry) error {
	for _, entry := range entries {
		s.metrics.Published.Inc()
		switch err := s.courier.enquiry.publish(s.topic(EventsTopic), entry.Payload); {
		case errors.Is(err, errRefused):
			return s.weighRefusal(err)
		case err != nil:
			return err
		case s.proved(entry):
			return nil
		}
	}
	return nil
}

// weighRefusal holds events back, unless the second connection may publish nothing at all:
// an ACL can be tied to the client id, and then its refusal says nothing of the first.
func (s *session) weighRefusal(refusal error) error {
	c := &s.courier
	if !c.proven && !errors.Is(c.trouble, errRefused) {
		switch err := c.enquiry.publish(s.topic(AvailableTopic), []byte("online")); {
		case errors.Is(err, errRefused) && s.vouched:
			c.closeEnquiry()
			s.presume()
			return nil
		case errors.Is(err, errRefused):
			return errInDoubt
		case err != nil:
			return err
		}
	}
	c.proven, c.refused, c.trouble = false, true, fmt.Errorf("%w, so events wait in the journal", refusal)
	return nil
}

// proved gives an event up as delivered. It reports whether the journal has gone back, to events that were only presumed so.
func (s *session) proved(entry journal.Entry) (recalled bool) {
	s.courier.proven, s.courier.trouble = true, nil
	s.events.Published(entry.Seq)
	return s.events.Recall()
}

func (s *session) presume() {
	s.courier.proven, s.courier.presumeUntil = false, time.Now().Add(presumption)
	s.courier.trouble = fmt.Errorf("the broker neither sends %s back nor says whether it takes them, "+
		"so events may be thrown away, and will be sent again once it does", s.topic(EventsTopic))
}

// heardLate takes an echo that nobody waited for as a sign that echoes work.
func (s *session) heardLate() {
	if c := &s.courier; !c.presumeUntil.IsZero() && c.enquiry == nil {
		c.presumeUntil, c.trouble = time.Time{}, nil
		s.events.Recall()
	}
}

func (s *session) recheckEvents() error {
	s.courier.refused = false
	if s.courier.enquiry == nil {
		return nil
	}
	return s.courier.enquiry.ping()
}
