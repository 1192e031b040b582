package mqtt

import (
	"context"
	"crypto/rand"

	paho "github.com/eclipse/paho.mqtt.golang"
)

// Try logs in for a room and leaves. Its client id is its own, so a daemon that is running stays connected.
func (b Broker) Try(ctx context.Context, room string) error {
	c, err := b.connect(ctx, paho.NewClientOptions().SetClientID("talkerd-"+room+"-check-"+rand.Text()[:4]))
	if err == nil {
		c.leave()
	}
	return err
}
