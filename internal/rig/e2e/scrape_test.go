package e2e

import (
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"

	"talkerd/internal/rig/testrig"
	"talkerd/internal/rig/testrig/mosquitto"
)

// get asks the address that the daemon says it listens on.
func (p *process) get(path string) (status int, body string) {
	p.t.Helper()
	address := p.find(p.stderr, `"http is online" address=(\S+)\n`)
	select {
	case <-p.exited:
		p.t.Fatal("talkerd has exited, and its port may be another's")
	default:
	}
	response, err := http.Get(address + path)
	check(p.t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	check(p.t, err)
	return response.StatusCode, string(text)
}

func (p *process) wantHealth(want int) {
	p.t.Helper()
	if status, _ := p.get("/healthz"); status != want {
		p.t.Errorf("/healthz is %d, want %d", status, want)
	}
}

// metric returns a series, named without its prefix and with its labels in order.
func (p *process) metric(series string) float64 {
	p.t.Helper()
	_, page := p.get("/metrics")
	_, rest, found := strings.Cut(page, "\ntalkerd_"+series+" ")
	if !found {
		p.t.Fatalf("there is no series talkerd_%s", series)
	}
	value, err := strconv.ParseFloat(strings.Fields(rest)[0], 64)
	check(p.t, err)
	return value
}

func (p *process) awaitMetric(series string, least float64) {
	p.t.Helper()
	mosquitto.Eventually(p.t, fmt.Sprintf("%s reaches %g", series, least), func() bool { return p.metric(series) >= least })
}

// awaitMore waits until a series has risen by so much.
func (p *process) awaitMore(series string, more float64) {
	p.t.Helper()
	p.awaitMetric(series, p.metric(series)+more)
}

// lost reports whether a part, such as audio, is offline.
func (p *process) lost(part string) bool {
	p.t.Helper()
	return p.metric(`health{part="`+part+`",state="offline"}`) == 1
}

// wantNoPassword looks for the rigs' password in all that a stranger or a subscriber can see.
func (p *process) wantNoPassword(inbox *mosquitto.Inbox) {
	p.t.Helper()
	_, page := p.get("/metrics")
	for place, text := range map[string]string{
		"the log": p.log(), "a message": fmt.Sprint(inbox.Messages()), "the metrics": page,
		"the process list": testrig.Arguments(append(p.helpers(), strconv.Itoa(p.cmd.Process.Pid))...),
	} {
		if strings.Contains(text, "p@ss") || strings.Contains(text, "p%40ss") {
			p.t.Errorf("the password is in %s", place)
		}
	}
}
