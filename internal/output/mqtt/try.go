package mqtt

import (
	"context"
	"crypto/rand"
	"fmt"
	"sync"
	"time"

	paho "github.com/eclipse/paho.mqtt.golang"
)

// probeTopic gets the one message that Try sends, which is not retained.
const probeTopic = "check"

// Try logs in for a room, and sends itself a message under the room's prefix: a broker acknowledges even
// what its access rules make it drop. The client id is its own, so a daemon that is running stays connected.
func (b Broker) Try(ctx context.Context, room string) error {
	c, err := b.connect(ctx, paho.NewClientOptions().SetClientID("talkerd-"+room+"-check-"+rand.Text()[:4]))
	if err != nil {
		return err
	}
	defer c.leave()
	if err := c.probe(Prefix(room) + probeTopic); err != nil {
		return fmt.Errorf("the login is accepted, but a trial message was lost (%w); in the broker's access rules, let this user read and write %s#", err, Prefix(room))
	}
	return nil
}

func (c *connection) probe(topic string) error {
	echoed := make(chan struct{})
	hear := sync.OnceFunc(func() { close(echoed) })
	if err := c.await(c.client.Subscribe(topic, atLeastOnce, func(paho.Client, paho.Message) { hear() })); err != nil {
		return err
	}
	c.client.Publish(topic, atLeastOnce, false, "talkerd check")
	select {
	case <-echoed:
		return nil
	case <-c.alive.Done():
		return context.Cause(c.alive)
	case <-time.After(patience):
		return fmt.Errorf("it has not come back in %v", patience)
	}
}
