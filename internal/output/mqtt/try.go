package mqtt

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"time"

	paho "github.com/eclipse/paho.mqtt.golang"
)

// trialTopic gets the messages of Try, none of which stays retained.
const trialTopic = "check"

// ErrTopicsUntried says that all that could be tried works.
var ErrTopicsUntried = errors.New("it cannot be asked about each topic without publishing there; once the room runs, see that its status has no mqtt_reason")

// Try does what a room's daemon needs to: it logs in with a will, sends and retains at QoS 1, hears a
// command, and asks leave to publish on each of topics. Subscribers to those get nothing, and a running daemon stays connected.
func (b Broker) Try(ctx context.Context, room string, topics []string) error {
	clientID := "talkerd-" + room + "-check-" + rand.Text()[:4]
	err := b.try(ctx, clientID, room, topics)
	if errors.Is(err, errHungUp) {
		return cmp.Or(b.lack(ctx, clientID), err)
	}
	return err
}

func (b Broker) try(ctx context.Context, clientID, room string, topics []string) error {
	trial := Prefix(room) + trialTopic
	c, err := b.connect(ctx, paho.NewClientOptions().SetClientID(clientID).SetWill(trial, "", atLeastOnce, true))
	if err != nil {
		return err
	}
	defer c.leave()
	if _, err := c.echo(trial, "talkerd check", nil); err != nil {
		return withRemedy(fmt.Errorf("the login is accepted, but a trial message on %s was lost (%w)", trial, err), room)
	}
	refusals, askErr := b.askAbout(ctx, c, clientID+"-5", trial, topics)
	if err := c.await(c.client.Publish(trial, atLeastOnce, true, "")); err != nil {
		return fmt.Errorf("a retained message was not accepted: %w", err)
	}
	if _, err := c.echo(Prefix(room)+SwitchTopic, "", nil); err != nil {
		refusals = append(refusals, unheardCommand(room).Error())
	}
	if refusals != nil {
		return withRemedy(errors.New(strings.Join(refusals, "; ")), room)
	}
	return askErr
}

// askAbout returns the broker's refusal of each topic that it forbids.
func (b Broker) askAbout(ctx context.Context, c *connection, clientID, trial string, topics []string) (refusals []string, err error) {
	offer := func(topic string) error {
		// Each has a connection of its own, since a broker holds only so many unreleased messages for a client.
		e, err := b.enquire(ctx, clientID)
		if err != nil {
			return err
		}
		defer e.close()
		if e.mostQoS() < exactlyOnce {
			return ErrTopicsUntried
		}
		return e.offer(topic)
	}
	// Some brokers pass a message on before its release, and would disturb the topics' subscribers.
	if passedOn, err := c.echo(trial, "talkerd check", func() error { return offer(trial) }); err != nil || passedOn {
		return nil, ErrTopicsUntried
	}
	var forbidden []string
	for _, topic := range topics {
		switch err := offer(topic); {
		case errors.Is(err, errRefused):
			forbidden = append(forbidden, topic)
		case err != nil:
			return nil, fmt.Errorf("asking about %s: %w", topic, err)
		}
	}
	if forbidden != nil {
		refusals = []string{fmt.Sprintf("%v to %s", errRefused, strings.Join(forbidden, ", "))}
	}
	return refusals, nil
}

// echo subscribes to a topic, calls first if it is not nil, then sends a message there and waits to hear it.
// It reports whether another message came before.
func (c *connection) echo(topic, payload string, first func() error) (preceded bool, err error) {
	echoes := make(chan []byte, batch)
	subscription := c.client.Subscribe(topic, atLeastOnce, forwardTo(echoes))
	if err := c.await(subscription); err != nil {
		return false, err
	}
	if !granted(subscription) {
		return false, errors.New("reading it is forbidden")
	}
	if first != nil {
		if err := first(); err != nil {
			return false, err
		}
	}
	c.client.Publish(topic, atLeastOnce, false, payload)
	for timeout := time.After(patience); ; preceded = true {
		select {
		case echo := <-echoes:
			if string(echo) == payload {
				return preceded, nil
			}
		case <-c.alive.Done():
			return preceded, context.Cause(c.alive)
		case <-timeout:
			return preceded, fmt.Errorf("it has not come back in %v", patience)
		}
	}
}
