package mqtt

import (
	"fmt"

	paho "github.com/eclipse/paho.mqtt.golang"
)

// forbidden is a broker's answer to a subscription that it does not allow.
const forbidden = 0x80

// Command has obey called with each message on a topic, from the next Run on. One
// that the broker had retained is ignored: it would undo later commands at each connect.
func (p *Publisher) Command(topic string, obey func(payload []byte)) { p.commands[topic] = obey }

// Refused says what the broker keeps from the room on this connection, or is nil. Ask it when Run calls connected.
func (p *Publisher) Refused() error { return p.refused }

func (p *Publisher) awaitCommands(c *connection) error {
	var requests []paho.Token
	for topic, obey := range p.commands {
		requests = append(requests, c.client.Subscribe(Prefix(p.room)+topic, atLeastOnce, func(_ paho.Client, command paho.Message) {
			if !command.Retained() && len(command.Payload()) > 0 { // An empty one clears a retained command.
				obey(command.Payload())
			}
		}))
	}
	if err := c.await(requests...); err != nil {
		return err
	}
	p.refused = nil
	for _, request := range requests {
		for topic, granted := range request.(*paho.SubscribeToken).Result() {
			if granted == forbidden {
				p.refused = fmt.Errorf("the broker forbids reading %s, so commands there do nothing; allow this client to subscribe to it", topic)
			}
		}
	}
	return nil
}
