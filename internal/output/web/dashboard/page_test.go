package dashboard

import (
	"net/http/httptest"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"talkerd/fusion"
	"talkerd/internal/pipeline"
	"talkerd/internal/rig/testrig/browser"
)

func TestThePageShowsNamesAsTextEveryTalkerAndAFault(t *testing.T) {
	const name = `<img src=x onerror=alert(1)> Zoë O'Neill-Featherstonehaugh`
	b := newBench(t)
	b.options.Status = func() map[string]Condition {
		return map[string]Condition{"audio": {"degraded", "channel 3 is dead"}, "video": {State: "online"}}
	}
	server := httptest.NewServer(b)
	t.Cleanup(server.Close)
	at := func(speaker, name string, x, y float64) fusion.Who {
		return fusion.Who{Speaker: speaker, Name: name, X: fusion.Measured(x), Y: fusion.Measured(y), Sigma: fusion.Measured(0.1)}
	}
	first, second := at("a-1", name, 2, 3), at("a-2", "Ben", 4, 3)
	frame := fusion.Frame{Speaking: true, Speaker: "a-1", Name: name, X: first.X, Y: first.Y, Sigma: first.Sigma, Others: []fusion.Who{second}}
	b.Journal.Append(fusion.Event{Type: fusion.New, ID: "a-t1", Time: time.Now().Add(-time.Minute), Interrupted: "a-2"})
	b.Journal.Append(fusion.Event{Type: fusion.End, ID: "a-t1", Time: time.Now(), Frame: frame, Duration: fusion.Measured(30), Overlap: fusion.Measured(2)})
	b.Show(pipeline.Result{Frame: frame, State: fusion.State{Activity: fusion.Crosstalk, Speaker: "a-1", Name: name}})
	b.ShowPeople([]fusion.Person{{Who: first}, {Who: second}, {Who: at("a-3", "", 3, 1.5)}})

	tab := browser.Open(t, server.URL)
	tab.AwaitText("#now-who", name+" is talking, and so is Ben")
	tab.AwaitText("#lanes b", name)
	tab.Await(`$("#lanes title").textContent.includes("interrupted a-2 · 2.0 s of overlap")`)
	tab.Await(`document.querySelectorAll(".talker.speaking").length === 2 && $(".talker:not(.speaking)").textContent === "Speaker 3"`)
	tab.Do(chromedp.EmulateViewport(340, 700))
	tab.Await(`document.documentElement.scrollWidth <= 340 && !$("img[src=x]")`)

	b.Show(pipeline.Result{State: fusion.State{Activity: fusion.Silence}})
	tab.AwaitText("#now-who", "the sound has a fault")
	tab.AwaitText("#now-where", "Channel 3 is dead")
}
