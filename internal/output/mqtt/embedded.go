package mqtt

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/netip"
	"os"
	"slices"
	"time"

	"github.com/nats-io/nats-server/v2/server"
)

const (
	// embeddedStore bounds, in bytes, what the embedded broker keeps for its clients.
	embeddedStore = 256 << 20
	// linger bounds the wait for subscribers at a stop.
	linger = 500 * time.Millisecond
)

// ErrCannotListen says that the embedded broker's port is busy or forbidden.
var ErrCannotListen = errors.New("the embedded broker cannot listen")

// Embedded is a broker inside the daemon, for rooms that name none. It keeps nothing across restarts.
type Embedded struct {
	// Address is where clients connect, such as tcp://127.0.0.1:1883.
	Address string

	server *server.Server
	store  string
}

// StartEmbedded starts a broker on a loopback address. Port 0 takes a free one.
func StartEmbedded(listen string, log *slog.Logger) (*Embedded, error) {
	address, err := netip.ParseAddrPort(listen)
	if err != nil || !address.Addr().IsLoopback() {
		return nil, fmt.Errorf("%w on %s, which is not a loopback address", ErrCannotListen, listen)
	}
	store, err := os.MkdirTemp("", "talkerd-broker-")
	if err != nil {
		return nil, fmt.Errorf("the embedded broker needs a temporary folder: %w", err)
	}
	options := &server.Options{
		ServerName: "talkerd", DontListen: true, NoSigs: true,
		JetStream: true, StoreDir: store, JetStreamMaxStore: embeddedStore, JetStreamMaxMemory: embeddedStore,
		MQTT: server.MQTTOpts{Host: address.Addr().String(), Port: cmp.Or(int(address.Port()), server.RANDOM_PORT)},
	}
	broker := &Embedded{store: store}
	if broker.server, err = server.NewServer(options); err != nil {
		return nil, errors.Join(err, os.RemoveAll(store))
	}
	logger := &brokerLog{log: log, fatal: make(chan error, 1)}
	broker.server.SetLogger(logger, false, false)
	broker.server.Start()
	select {
	case err := <-logger.fatal:
		broker.Close()
		return nil, err
	default:
	}
	broker.Address = "tcp://" + netip.AddrPortFrom(address.Addr(), uint16(options.MQTT.Port)).String()
	return broker, nil
}

// Close gives subscribers a moment to take their last messages, then stops the broker and removes its files.
func (e *Embedded) Close() {
	for deadline := time.Now().Add(linger); e.delivering() && time.Now().Before(deadline); {
		time.Sleep(linger / 50)
	}
	e.server.Shutdown()
	e.server.WaitForShutdown()
	_ = os.RemoveAll(e.store)
}

// delivering reports whether a subscriber has yet to acknowledge a message.
func (e *Embedded) delivering() bool {
	info, err := e.server.Jsz(&server.JSzOptions{Accounts: true, Streams: true, Consumer: true})
	if err != nil {
		return false
	}
	for _, account := range info.AccountDetails {
		for _, stream := range account.Streams {
			if slices.ContainsFunc(stream.Consumer, func(c *server.ConsumerInfo) bool { return c.NumPending > 0 || c.NumAckPending > 0 }) {
				return true
			}
		}
	}
	return false
}

// brokerLog sends the server's messages to the debug log. It is also the only
// way in which the server tells why it could not start.
type brokerLog struct {
	log   *slog.Logger
	fatal chan error
}

func (l *brokerLog) Fatalf(format string, args ...any) {
	err := fmt.Errorf("the embedded broker failed: "+format, args...)
	for _, arg := range args {
		if failure, ok := arg.(*net.OpError); ok {
			err = fmt.Errorf("%w on %v: %w", ErrCannotListen, failure.Addr, failure.Err)
		}
	}
	select {
	case l.fatal <- err:
	default:
	}
}

func (l *brokerLog) print(level slog.Level, format string, args []any) {
	l.log.Log(context.Background(), level, "embedded broker", "says", fmt.Sprintf(format, args...))
}

func (l *brokerLog) Errorf(format string, args ...any)  { l.print(slog.LevelWarn, format, args) }
func (l *brokerLog) Warnf(format string, args ...any)   { l.print(slog.LevelDebug, format, args) }
func (l *brokerLog) Noticef(format string, args ...any) { l.print(slog.LevelDebug, format, args) }
func (l *brokerLog) Debugf(string, ...any)              {}
func (l *brokerLog) Tracef(string, ...any)              {}
