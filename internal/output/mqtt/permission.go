package mqtt

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// echoWait is how long after its acknowledgement a message may take to come back.
const echoWait = time.Second

// errInDoubt ends a session in which nothing shows that the room may publish at all.
var errInDoubt = errors.New("the broker does not send the room's own messages back")

func withRemedy(refusal error, room string) error {
	return fmt.Errorf("%w; in the broker's ACL, let this client read and write %s#", refusal, Prefix(room))
}

// announceOnline says "online", and waits to hear it unless the broker has vouched for the room.
func (s *session) announceOnline() error {
	if s.vouched {
		return s.announce("online")
	}
	echoes := make(chan []byte, batch)
	if err := s.await(s.client.Subscribe(s.topic(AvailableTopic), atMostOnce, forwardTo(echoes))); err != nil {
		return err
	}
	if err := s.announce("online"); err != nil {
		return err
	}
	heard, err := s.awaitEcho(echoes, func(echo []byte) bool { return string(echo) == "online" })
	if err == nil && !heard {
		return errInDoubt
	}
	return err
}

// askPermission sends what is due in any case in MQTT 5, under the room's own client id:
// "online", and failing that the oldest event. It returns an error only if the broker refuses them.
func (p *Publisher) askPermission(ctx context.Context) error {
	e, err := p.broker.enquire(ctx, p.clientID())
	if err != nil {
		return nil // A broker without MQTT 5 has refused nothing.
	}
	defer e.close()
	err = e.publish(p.topic(AvailableTopic), []byte("online"))
	if oldest := p.events.Unpublished(1); errors.Is(err, errRefused) && len(oldest) > 0 {
		err = e.publish(p.topic(EventsTopic), oldest[0].Payload)
	}
	if errors.Is(err, errRefused) {
		return withRemedy(fmt.Errorf("%w, so events wait in the journal", err), p.room)
	}
	return nil
}

// explainHangUp finds out why a broker closed the connection, for which MQTT 3.1.1 gives no reason.
func (p *Publisher) explainHangUp(ctx context.Context, err error) error {
	if lack := p.broker.lack(ctx, p.secondID()); lack != nil {
		return lack
	}
	twin := fmt.Sprintf("another daemon has the room name %s, and the broker allows one %s", p.room, p.clientID())
	switch {
	case errors.Is(err, errCannotConnect):
		return err
	case p.hungUpOnEvents:
		return fmt.Errorf("%w; if this repeats, its ACL forbids %s, or %s", err, p.topic(EventsTopic), twin)
	default:
		return fmt.Errorf("%w; if this repeats, %s", err, twin)
	}
}

// lack returns what a room needs and the broker says that it does not offer, or nil.
func (b Broker) lack(ctx context.Context, clientID string) error {
	e, err := b.enquire(ctx, clientID)
	if err != nil {
		return nil // It has said nothing.
	}
	defer e.close()
	return e.lack()
}
