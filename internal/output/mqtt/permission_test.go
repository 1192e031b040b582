package mqtt_test

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net"
	"path/filepath"
	"testing"
	"time"

	paho "github.com/eclipse/paho.mqtt.golang"

	"talkerd/config"
	"talkerd/internal/output/mqtt"
	"talkerd/internal/rig/testrig"
	"talkerd/internal/rig/testrig/mosquitto"
)

const (
	everything = "topic readwrite talkerd/den/#\n"
	noEvents   = everything + "topic deny talkerd/den/events\n"
	// hangsUp is a setting with which Mosquitto 2.0.11 hangs up at a forbidden message, as some brokers always do.
	hangsUp = "max_queued_messages 0"
)

// guarded is a broker at which anonymous clients may do anything, and the user den what its rules say.
type guarded struct {
	*mosquitto.Broker
	way mqtt.Broker
	acl string
}

func guardedBy(t *testing.T, rules string, settings ...string) guarded {
	t.Helper()
	g := guarded{acl: filepath.Join(t.TempDir(), "acl")}
	g.writeRules(t, rules)
	g.Broker = mosquitto.New(t, append([]string{"acl_file " + g.acl, "max_queued_messages 1000"}, settings...)...)
	g.way = plain(g.Broker)
	g.way.Username, g.way.Password = "den", "secret"
	return g
}

func (g guarded) writeRules(t *testing.T, rules string) {
	t.Helper()
	write(t, g.acl, []byte("topic readwrite #\nuser den\n"+rules+"\n"))
}

// change returns once the broker has put new rules in force.
func (g guarded) change(t *testing.T, rules string) {
	t.Helper()
	mark := "mark" + rand.Text()
	g.writeRules(t, rules+"\ntopic readwrite "+mark+"/#")
	g.Reload()
	inbox, sender := g.SubscribeUnder(mark+"/"), paho.NewClient(paho.NewClientOptions().AddBroker(g.way.Address).SetUsername("den"))
	sender.Connect().Wait()
	defer sender.Disconnect(100)
	mosquitto.Eventually(t, "the rules are in force", func() bool {
		sender.Publish(mark+"/", 0, false, "x")
		return len(inbox.Messages()) > 0
	})
}

// keepRunning connects again after each failure, until the test ends.
func (r room) keepRunning(t *testing.T) {
	ended := make(chan struct{})
	t.Cleanup(func() { <-ended })
	go func() {
		defer close(ended)
		for t.Context().Err() == nil {
			if err := r.Run(t.Context(), r.note); err != nil {
				r.note(err)
				time.Sleep(100 * time.Millisecond)
			}
		}
	}()
}

func (r room) awaitBacklog(t *testing.T, events int) {
	t.Helper()
	mosquitto.Eventually(t, fmt.Sprint(events, " events wait"), func() bool { return len(r.journal.Unpublished(100)) == events })
}

func TestEventsWaitWhileTheBrokerForbidsPublishing(t *testing.T) {
	t.Parallel()
	for _, rule := range []string{"topic readwrite talkerd/other/#", "topic read talkerd/den/#"} {
		r := newRoom(t, guardedBy(t, rule).way)
		for _, events := range []int{0, 3} {
			r.happen(events)
			ctx, stop := context.WithCancel(t.Context())
			testrig.WantError(t, r.Run(ctx, func(error) { stop() }), "forbids publishing", "talkerd/den/#")
			if kept := len(r.journal.Unpublished(10)); kept != events || ctx.Err() != nil {
				t.Errorf("with %q, %d of %d events are kept; connected: %v", rule, kept, events, ctx.Err() != nil)
			}
			stop()
		}
	}
}

func TestEventsWaitWhileTheirTopicAloneIsForbidden(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		allowed  string
		before   int
		settings []string
	}{
		"from the start":                    {allowed: everything},
		"later":                             {allowed: everything, before: 2},
		"later, to a room that cannot read": {allowed: "topic write talkerd/den/#", before: 2},
		"later, by a broker that hangs up":  {allowed: everything, before: 2, settings: []string{hangsUp}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			broker := guardedBy(t, c.allowed, c.settings...)
			inbox, r := broker.Subscribe("den"), newRoom(t, broker.way)
			if c.before > 0 {
				r.keepRunning(t)
				r.happen(c.before)
				r.awaitBacklog(t, 0)
			}
			broker.change(t, noEvents)
			if r.happen(20); c.before == 0 {
				r.keepRunning(t)
			}
			r.awaitWarning(t, "talkerd/den/events")
			r.Retain("state", []byte("goes on"))
			inbox.Await("state", "goes on")
			r.awaitBacklog(t, 20)

			broker.change(t, c.allowed)
			wantEvents(t, inbox, 1, uint64(c.before+20))
			r.awaitWarning(t, "<nil>")
		})
	}
}

func TestEventsFlowForARoomThatMayPublishButNotRead(t *testing.T) {
	t.Parallel()
	for name, rules := range map[string]string{"all topics": "topic write talkerd/den/#", "events alone": "topic write talkerd/den/events"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			broker := guardedBy(t, rules)
			inbox, r := broker.Subscribe("den"), newRoom(t, broker.way)
			r.happen(3)
			r.keepRunning(t)
			wantEvents(t, inbox, 1, 3)
			r.awaitBacklog(t, 0)
			r.awaitWarning(t, "<nil>")
		})
	}
}

func TestWhatABrokerWithoutMQTT5ThrewAwayIsSentAgain(t *testing.T) {
	t.Parallel()
	broker := guardedBy(t, "topic write talkerd/den/#")
	old := broker.way
	old.Address = withoutMQTT5(t, broker.Broker)
	inbox, r := broker.Subscribe("den"), newRoom(t, old)
	r.happen(3)
	r.keepRunning(t)
	wantEvents(t, inbox, 1, 3)
	r.awaitWarning(t, "may be thrown away")

	broker.change(t, noEvents)
	r.happen(3)
	r.awaitBacklog(t, 0)
	broker.change(t, everything)
	r.happen(1)
	mosquitto.Eventually(t, "every event has come", func() bool { return len(inbox.Events()) == 7 })
	r.awaitWarning(t, "<nil>")
}

func TestACommandTopicThatCannotBeReadIsNamedUntilItCan(t *testing.T) {
	t.Parallel()
	for _, rules := range []string{everything + "topic deny talkerd/den/enabled/set", "topic write talkerd/den/#"} {
		broker := guardedBy(t, rules)
		r := newRoom(t, broker.way)
		r.OnSwitch(func(payload []byte) { t.Errorf("the test message was obeyed as %q", payload) })
		r.keepRunning(t)
		r.awaitWarning(t, "talkerd/den/enabled/set")
		broker.change(t, everything)
		r.awaitWarning(t, "<nil>")
	}
}

func TestARoomThatMayOnlyReadItsCommandsStaysOnABrokerThatHangsUp(t *testing.T) {
	t.Parallel()
	broker := guardedBy(t, "topic read talkerd/den/#\ntopic write talkerd/den/available", hangsUp)
	inbox, r, obeyed := broker.Subscribe("den"), newRoom(t, broker.way), make(chan string, 1)
	r.OnSwitch(func(payload []byte) { obeyed <- string(payload) })
	r.keepRunning(t)
	r.awaitWarning(t, "talkerd/den/enabled/set")
	inbox.Send("enabled/set", "OFF", false)
	if r.awaitWarning(t, "<nil>"); <-obeyed != "OFF" {
		t.Error("another command came")
	}
}

func TestABrokersLimitIsNamedByTheDaemonAndTheTrial(t *testing.T) {
	t.Parallel()
	for setting, cause := range map[string]string{"retain_available false": "does not allow retained messages", "max_qos 0": "does not allow QoS 1"} {
		way := plain(mosquitto.New(t, setting))
		testrig.WantError(t, visit(t, way), cause)
		testrig.WantError(t, way.Try(t.Context(), "den", nil), cause)
	}
}

func TestTheTrialNamesEachForbiddenTopicAndDisturbsNone(t *testing.T) {
	t.Parallel()
	topics := mqtt.Topics(&config.Room{Name: "den"})
	broker := guardedBy(t, everything)
	inbox := broker.Subscribe("den")
	if err := broker.way.Try(t.Context(), "den", topics); err != nil {
		t.Error(err)
	}
	broker.change(t, noEvents+"topic deny talkerd/den/state\ntopic deny talkerd/den/enabled/set")
	testrig.WantError(t, broker.way.Try(t.Context(), "den", topics), "publishing to talkerd/den/events, talkerd/den/state;", "talkerd/den/enabled/set")
	for _, m := range inbox.Messages() {
		if m.Topic != "check" && (m.Topic != mqtt.SwitchTopic || m.Payload != "") {
			t.Errorf("a subscriber got %+v", m)
		}
	}

	broker.change(t, everything)
	old := broker.way
	old.Address = withoutMQTT5(t, broker.Broker)
	for _, way := range []mqtt.Broker{old, plain(mosquitto.New(t, "max_qos 1"))} {
		if err := way.Try(t.Context(), "den", topics); !errors.Is(err, mqtt.ErrTopicsUntried) {
			t.Errorf("a broker that cannot be asked gave %v", err)
		}
	}
}

func TestASecondClientIDThatIsForbiddenEverythingHoldsNothingBack(t *testing.T) {
	t.Parallel()
	broker := guardedBy(t, "topic write talkerd/den/#\ntopic read talkerd/den/available")
	broker.way.Address = relayed(t, broker.Broker, func(login []byte) []byte {
		if bytes.Contains(login, []byte("talkerd-den.5")) {
			return bytes.Replace(login, []byte("\x03den"), []byte("\x03who"), 1)
		}
		return login
	})
	inbox, r := broker.Subscribe("den"), newRoom(t, broker.way)
	r.happen(3)
	r.keepRunning(t)
	wantEvents(t, inbox, 1, 3)
}

// withoutMQTT5 returns a way to the broker that turns MQTT 5 away, as an older broker does.
func withoutMQTT5(t *testing.T, broker *mosquitto.Broker) string {
	return relayed(t, broker, func(login []byte) []byte {
		if bytes.Contains(login, []byte("MQTT\x05")) {
			return nil
		}
		return login
	})
}

// relayed returns a way to the broker that has each CONNECT rewritten, and refuses it if nothing is left.
func relayed(t *testing.T, broker *mosquitto.Broker, rewrite func(login []byte) []byte) string {
	t.Helper()
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	t.Cleanup(func() { listener.Close() })
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			login := make([]byte, 2, 129) // Under 128 bytes, its length takes one.
			_, _ = io.ReadFull(client, login)
			login = login[:2+login[1]]
			_, _ = io.ReadFull(client, login[2:])
			if login = rewrite(login); login == nil {
				_, _ = client.Write([]byte{0x20, 2, 0, 1}) // CONNACK: unacceptable protocol version
				client.Close()
				continue
			}
			go broker.Relay(struct {
				io.Reader
				io.WriteCloser
			}{io.MultiReader(bytes.NewReader(login), client), client})
		}
	}()
	return "tcp://" + listener.Addr().String()
}
