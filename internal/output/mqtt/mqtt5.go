package mqtt

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"
	"time"

	"github.com/eclipse/paho.golang/packets"
)

const (
	mqtt5 = 5
	// firstFailure is the lowest reason code that refuses (MQTT 5.0, section 2.4).
	firstFailure = 0x80
	exactlyOnce  = 2
)

// errRefused says that the broker answered a message, and would not take it.
var errRefused = errors.New("the broker forbids publishing")

// enquiry is a connection in MQTT 5, where a broker states its limits and gives a reason
// with each acknowledgement. In 3.1.1 it acknowledges even what it throws away, or hangs up.
type enquiry struct {
	socket net.Conn
	limits *packets.Properties
	lastID uint16
	// release detaches the socket from the context that closes it.
	release func() bool
}

// enquire logs in. It fails if the broker does not speak MQTT 5. The socket is closed when ctx ends.
func (b Broker) enquire(ctx context.Context, clientID string) (*enquiry, error) {
	address, err := url.Parse(b.Address)
	if err != nil {
		return nil, err
	}
	socket, err := b.dial(ctx, address)
	if err != nil {
		return nil, err
	}
	e := &enquiry{socket: socket, release: context.AfterFunc(ctx, func() { _ = socket.Close() })}
	welcome, err := exchange[*packets.Connack](e, &packets.Connect{
		ProtocolName: "MQTT", ProtocolVersion: mqtt5, ClientID: clientID, CleanStart: true, KeepAlive: uint16(keepAlive.Seconds()),
		Username: b.Username, UsernameFlag: b.Username != "", Password: []byte(b.Password), PasswordFlag: b.Password != "",
	})
	if err == nil && welcome.ReasonCode != packets.ConnackSuccess {
		err = errors.New(welcome.Reason())
	}
	if err != nil {
		e.close()
		return nil, err
	}
	e.limits = welcome.Properties
	return e, nil
}

// exchange sends a packet and reads its answer.
func exchange[Answer packets.Packet](e *enquiry, request packets.Packet) (answer Answer, err error) {
	_ = e.socket.SetDeadline(time.Now().Add(patience))
	if _, err := request.WriteTo(e.socket); err != nil {
		return answer, err
	}
	packet, err := packets.ReadPacket(e.socket)
	if err != nil {
		return answer, err
	}
	answer, expected := packet.Content.(Answer)
	if !expected {
		return answer, fmt.Errorf("the broker answered with %s", packet)
	}
	return answer, nil
}

// lack returns what a room needs and the broker does not offer, or nil.
func (e *enquiry) lack() error {
	var needs, settings []string
	if retain := e.limits.RetainAvailable; retain != nil && *retain == 0 {
		needs, settings = append(needs, "retained messages"), append(settings, "retain_available")
	}
	if e.mostQoS() < atLeastOnce {
		needs, settings = append(needs, "QoS 1"), append(settings, "max_qos")
	}
	if needs == nil {
		return nil
	}
	return fmt.Errorf("the broker does not allow %s, which the room's topics need; change that in its settings (in Mosquitto, %s)",
		strings.Join(needs, " or "), strings.Join(settings, " and "))
}

func (e *enquiry) mostQoS() byte {
	if most := e.limits.MaximumQOS; most != nil {
		return *most
	}
	return exactlyOnce
}

// publish sends a message at QoS 1, not retained. The error is errRefused if the broker says no.
func (e *enquiry) publish(topic string, payload []byte) error {
	receipt, err := exchange[*packets.Puback](e, e.message(topic, atLeastOnce, payload))
	if err != nil {
		return err
	}
	return verdict(topic, receipt.ReasonCode)
}

// offer asks whether the broker would take a message on a topic. It sends an empty one
// at QoS 2 and never releases it, so a broker that waits for the release passes nothing on.
func (e *enquiry) offer(topic string) error {
	receipt, err := exchange[*packets.Pubrec](e, e.message(topic, exactlyOnce, nil))
	if err != nil {
		return err
	}
	return verdict(topic, receipt.ReasonCode)
}

func (e *enquiry) message(topic string, qos byte, payload []byte) *packets.Publish {
	e.lastID = max(e.lastID+1, 1)
	return &packets.Publish{Topic: topic, QoS: qos, PacketID: e.lastID, Payload: payload, Properties: &packets.Properties{}}
}

func verdict(topic string, reason byte) error {
	switch {
	case reason < firstFailure:
		return nil
	case reason == packets.PubackNotAuthorized:
		return fmt.Errorf("%w to %s", errRefused, topic)
	default:
		return fmt.Errorf("%w to %s (MQTT 5 reason code %#x)", errRefused, topic, reason)
	}
}

func (e *enquiry) ping() error {
	_, err := exchange[*packets.Pingresp](e, &packets.Pingreq{})
	return err
}

func (e *enquiry) close() {
	e.release()
	_ = e.socket.SetDeadline(time.Now().Add(parting * time.Millisecond))
	_, _ = (&packets.Disconnect{}).WriteTo(e.socket)
	_ = e.socket.Close()
}
