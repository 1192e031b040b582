package mqtt

import (
	"context"
	"errors"
	"fmt"
	"time"

	paho "github.com/eclipse/paho.mqtt.golang"
)

// echoWait is how long after its acknowledgement a message may take to come back.
const echoWait = time.Second

// errNoEcho has two causes, which look alike: the room may not publish, or may not read.
var errNoEcho = errors.New("the broker does not send the room's own messages back")

// announceAndListen says "online", and waits to hear it. In MQTT 3.1.1 a broker
// acknowledges even what its ACL makes it throw away, so only an echo proves delivery.
func (p *Publisher) announceAndListen(c *connection) error {
	heard, hear := context.WithCancel(context.Background())
	defer hear()
	err := c.await(c.client.Subscribe(Prefix(p.room)+AvailableTopic, atMostOnce, func(_ paho.Client, echo paho.Message) {
		if !echo.Retained() && string(echo.Payload()) == "online" {
			hear()
		}
	}))
	if err != nil {
		return err
	}
	if err := p.announce(c, "online"); err != nil {
		return err
	}
	select {
	case <-heard.Done():
		return nil
	case <-c.alive.Done():
		return context.Cause(c.alive)
	case <-time.After(echoWait):
		c.leave()
		return errNoEcho
	}
}

// askPermission finds out why there was no echo, by sending in MQTT 5 what is due in any case: the
// oldest event, or else "online". It returns what to warn of, or an error if publishing is denied.
func (p *Publisher) askPermission(ctx context.Context) (warning, err error) {
	topic, payload := Prefix(p.room)+AvailableTopic, []byte("online")
	oldest := p.events.Unpublished(1)
	if len(oldest) > 0 {
		topic, payload = Prefix(p.room)+EventsTopic, oldest[0].Payload
	}
	remedy := fmt.Sprintf("in its ACL, let this client read and write %s#", Prefix(p.room))
	switch err := p.broker.publishOnce(ctx, p.clientID(), topic, payload); {
	case errors.Is(err, errDenied):
		return nil, fmt.Errorf("the broker forbids publishing to %s, so events wait in the journal; %s", topic, remedy)
	case err != nil:
		return fmt.Errorf("%w: events are sent but may be thrown away, and commands may not arrive; %s", errNoEcho, remedy), nil
	}
	if len(oldest) > 0 {
		p.metrics.Published.Inc()
		p.events.Published(oldest[0].Seq)
	}
	return fmt.Errorf("%w: it takes them, but commands may not arrive; %s", errNoEcho, remedy), nil
}
