package mqtt

import (
	"context"

	paho "github.com/eclipse/paho.mqtt.golang"
)

// Subscribe has deliver called with each message that matches filter, in order,
// from the time it returns until stop is called or the connection is lost.
func Subscribe(ctx context.Context, broker Broker, filter string, deliver func(paho.Message)) (stop func(), err error) {
	c, err := broker.connect(context.WithoutCancel(ctx), paho.NewClientOptions())
	if err != nil {
		return nil, err
	}
	if err := c.await(c.client.Subscribe(filter, atLeastOnce, func(_ paho.Client, m paho.Message) { deliver(m) })); err != nil {
		c.abandon()
		return nil, err
	}
	return c.leave, nil
}
