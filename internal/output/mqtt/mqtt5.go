package mqtt

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net/url"
	"slices"
)

// The little of MQTT 5.0 that it takes to learn a broker's reason, which paho cannot speak.
const (
	mqtt5 = 5
	// A packet's first byte (section 2.1). The PUBLISH is at QoS 1, and not retained.
	connectPacket, connackPacket, publishPacket, pubackPacket, disconnectPacket = 0x10, 0x20, 0x32, 0x40, 0xe0
	// CONNECT's flags (section 3.1.2.3).
	cleanStart, hasPassword, hasUsername = 0x02, 0x40, 0x80
	// Reason codes (section 2.4).
	firstFailure, notAuthorised = 0x80, 0x87

	noProperties  = 0
	longestAnswer = 1 << 16
)

var errDenied = errors.New("not authorised")

// publishOnce sends one message on a connection of its own. It returns errDenied if the
// broker says that the topic is forbidden, and another error if it does not speak MQTT 5.
func (b Broker) publishOnce(ctx context.Context, clientID, topic string, payload []byte) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	address, err := url.Parse(b.Address)
	if err != nil {
		return err
	}
	socket, err := b.dial(ctx, address)
	if err != nil {
		return err
	}
	context.AfterFunc(ctx, func() { _ = socket.Close() })
	answers := bufio.NewReader(socket)
	exchange := func(request []byte, expected byte) (reason byte, err error) {
		if _, err := socket.Write(request); err != nil {
			return 0, err
		}
		kind, reason, err := readAnswer(answers)
		if err == nil && (kind != expected || reason >= firstFailure) {
			err = fmt.Errorf("the broker answered %#x, with reason %#x", kind, reason)
		}
		return reason, err
	}

	if _, err := exchange(b.login(clientID), connackPacket); err != nil {
		return err
	}
	packetID := []byte{0, 1}
	reason, err := exchange(packet(publishPacket, text(topic), packetID, []byte{noProperties}, payload), pubackPacket)
	_, _ = socket.Write(packet(disconnectPacket))
	if reason == notAuthorised {
		return errDenied
	}
	return err
}

func (b Broker) login(clientID string) []byte {
	flags, names := byte(cleanStart), text(clientID)
	if b.Username != "" {
		flags, names = flags|hasUsername, append(names, text(b.Username)...)
		if b.Password != "" {
			flags, names = flags|hasPassword, append(names, text(b.Password)...)
		}
	}
	keepAliveSeconds := binary.BigEndian.AppendUint16(nil, uint16(keepAlive.Seconds()))
	return packet(connectPacket, text("MQTT"), []byte{mqtt5, flags}, keepAliveSeconds, []byte{noProperties}, names)
}

func packet(kind byte, fields ...[]byte) []byte {
	body := slices.Concat(fields...)
	return append(binary.AppendUvarint([]byte{kind}, uint64(len(body))), body...)
}

func text(s string) []byte { return append(binary.BigEndian.AppendUint16(nil, uint16(len(s))), s...) }

// readAnswer reads a CONNACK, PUBACK or DISCONNECT. A reason that is left out means success.
func readAnswer(r *bufio.Reader) (kind, reason byte, err error) {
	if kind, err = r.ReadByte(); err != nil {
		return 0, 0, err
	}
	length, err := binary.ReadUvarint(r)
	if err != nil {
		return 0, 0, err
	}
	body := make([]byte, min(length, longestAnswer))
	if _, err := io.ReadFull(r, body); err != nil {
		return 0, 0, err
	}
	if kind == connackPacket && len(body) < 3 {
		return 0, 0, errors.New("the broker answered in MQTT 3")
	}
	if at, known := map[byte]int{connackPacket: 1, pubackPacket: 2, disconnectPacket: 0}[kind]; known && at < len(body) {
		reason = body[at]
	}
	return kind, reason, nil
}
