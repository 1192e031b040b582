package e2e

import (
	"fmt"
	"io"
	"log"
	"math"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"gonum.org/v1/gonum/spatial/r2"
	"gonum.org/v1/gonum/spatial/r3"

	"talkerd/config"
	"talkerd/floor"
	"talkerd/internal/mqtt"
	"talkerd/internal/simulator"
	"talkerd/internal/simulator/rig"
	"talkerd/internal/testrig/browser"
	"talkerd/internal/testrig/mosquitto"
)

const pictureShown = `($("#picture-image").checkVisibility() && $("#picture-image").naturalWidth === 640)`

// watchedDemo is the demo behind a proxy, which keeps the page's port through a restart.
type watchedDemo struct {
	*process
	t       *testing.T
	proxy   *httptest.Server
	address atomic.Pointer[url.URL] // nil while it is stopped
}

func newWatchedDemo(t *testing.T) *watchedDemo {
	d := &watchedDemo{t: t}
	hangUp := func(http.ResponseWriter, *http.Request, error) { panic(http.ErrAbortHandler) }
	d.proxy = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		address := d.address.Load()
		if address == nil {
			hangUp(w, r, nil)
		}
		proxy := httputil.NewSingleHostReverseProxy(address)
		proxy.ErrorHandler, proxy.ErrorLog = hangUp, log.New(io.Discard, "", 0)
		proxy.ServeHTTP(w, r)
	}))
	t.Cleanup(d.proxy.Close)
	d.start()
	return d
}

func (d *watchedDemo) start() {
	d.process = start(d.t, nil, "demo", "--mqtt-port", "0", "--http-port", "0")
	address, err := url.Parse(d.find(d.stdout, `Dashboard +(http://\S+)\n`))
	check(d.t, err)
	d.address.Store(address)
}

// One demo and one browser serve every case, and no other test runs meanwhile: together they fill two cores.
func TestDashboardOfTheDemo(t *testing.T) {
	demo := newWatchedDemo(t)
	tab := browser.Open(t, demo.proxy.URL)
	for _, c := range []struct {
		name string
		run  func(*testing.T, *browser.Tab, *watchedDemo)
	}{
		{"a talker appears and moves", talkerAppearsAndMoves},
		{"a drawn zone is accepted", drawnZoneIsAccepted},
		{"a name is never markup", nameIsNeverMarkup},
		{"a sector is drawn by keyboard", sectorIsDrawnByKeyboard},
		{"landmarks find the camera", landmarksFindTheCamera},
		{"it fits a phone", fitsAPhone},
		{"the privacy switch takes the picture away", privacyTakesThePictureAway},
		{"it recovers from a freeze and a restart", recovers},
	} {
		if !t.Run(c.name, func(t *testing.T) { c.run(t, tab.In(t), demo) }) {
			break
		}
	}
}

func talkerAppearsAndMoves(_ *testing.T, tab *browser.Tab, _ *watchedDemo) {
	talkerIn := func(zone string) string {
		return fmt.Sprintf(`((dot, zone) => dot && dot.x > zone.left && dot.x < zone.right && dot.y > zone.top && dot.y < zone.bottom)(
			$(".speaking .dot")?.getBoundingClientRect(), $('.zone[data-name="%s"] path')?.getBoundingClientRect())`, zone)
	}
	tab.Await(talkerIn("table-left"))
	tab.AwaitText("#now-who", "is talking")
	// Someone gets up from the table, and walks to the whiteboard as they talk. A metre is about 70 pixels.
	tab.Await(talkerIn("whiteboard") + ` && $(".speaking .trail").getBoundingClientRect().height > 35`)
	tab.Await(pictureShown)
	tab.Await(`document.querySelectorAll("#lanes li:has(rect)").length >= 2`)
	tab.AwaitText("#lanes li", "%")
	tab.Await(`document.querySelectorAll("#microphones [role=meter]:not([aria-valuenow='-80'])").length === 8`)
	tab.AwaitText("#health", "BrokerOnline")
	tab.Click("#forecast-shown")
	tab.AwaitText("#forecast-key", "cm")
	tab.Await(`$("#plan-forecast").getBoundingClientRect().width > 300`)
}

// clickFloor clicks a point of the demo's floor, which it finds from where the room's area is drawn.
func clickFloor(tab *browser.Tab, point r2.Vec) {
	area := simulator.Demo().Area.Bounds()
	tab.ClickAt("#plan-floor .area", (point.X-area.Min.X)/area.Size().X, (area.Max.Y-point.Y)/area.Size().Y)
}

// accepted returns the room that the daemon reads from the demo's room file with lines added.
func accepted(t *testing.T, lines string, inCamera bool) *config.Room {
	t.Helper()
	scene, camera := simulator.Demo(), []string{"source: " + rig.VideoName}
	scene.Zones, scene.Camera.Calibration = nil, simulator.Uncalibrated
	if !inCamera {
		scene.Camera = nil
	}
	folder := t.TempDir()
	write(t, filepath.Join(folder, rig.VideoName), "")
	room, err := config.Load(write(t, filepath.Join(folder, rig.RoomName), rig.RoomFile(scene, "den", []string{"device: array"}, camera)+lines))
	check(t, err)
	return room
}

func drawnZoneIsAccepted(t *testing.T, tab *browser.Tab, _ *watchedDemo) {
	corners := floor.Polygon{{X: 1, Y: 0.6}, {X: 2.5, Y: 0.6}, {X: 2.5, Y: 1.4}, {X: 1, Y: 1.2}}
	tab.Click(`nav [href="#zones"]`)
	tab.Type("#zone-name", "door")
	for _, corner := range corners {
		clickFloor(tab, corner)
	}
	zones := accepted(t, tab.AwaitText("#zone-excerpt pre", "[1, 1.2]"), false).Sensing.Zones
	if len(zones) != 4 || zones[0].Name != "whiteboard" || zones[3].Name != "door" || fmt.Sprint(zones[3].Area) != fmt.Sprint(corners) {
		t.Errorf("the daemon read %+v", zones)
	}
}

func nameIsNeverMarkup(_ *testing.T, tab *browser.Tab, _ *watchedDemo) {
	tab.Type("#zone-name", `<b>&"x`)
	tab.AwaitText("#zone-excerpt .note", `"<b>&\"x" is not a valid name`)
	tab.AwaitText("#plan-draft text", `<b>&"x`)
	tab.Await(`!$("#zone-excerpt pre").checkVisibility() && !$("#zone-card b, #plan b")`)
}

func sectorIsDrawnByKeyboard(t *testing.T, tab *browser.Tab, _ *watchedDemo) {
	tab.Click("#zone-clear")
	tab.Type("#zone-name", "side"+kb.Tab+"S"+kb.Tab+" ")
	clickFloor(tab, r2.Vec{X: 4, Y: 2.5})
	// From a metre east of the array's centre to a metre north of it, in steps of 5 cm.
	tab.Do(chromedp.KeyEvent(strings.Repeat(kb.ArrowLeft+kb.ArrowUp, 20) + kb.Enter))
	zone := accepted(t, tab.AwaitText("#zone-excerpt pre", "azimuth"), false).Sensing.Zones[3]
	if zone.Name != "side" || !zone.Ignore || math.Abs(floor.Turn(zone.Azimuth[0], 0)) > 10 || math.Abs(zone.Azimuth[1]-90) > 10 {
		t.Errorf("the daemon read %+v", zone)
	}
}

func landmarksFindTheCamera(t *testing.T, tab *browser.Tab, _ *watchedDemo) {
	truth := simulator.Demo().Camera
	tab.Click(`nav [href="#camera"]`)
	for i, mark := range simulator.Demo().Landmarks() {
		tab.ClickAt("#picture-pad", mark.Image.X, mark.Image.Y)
		tab.AwaitText("#landmark-help", fmt.Sprintf("mark %d on the plan", i+1))
		clickFloor(tab, floor.Below(mark.Position))
	}
	tab.Await(`!$("#landmark-excerpt button").disabled && $("#picture-grid line")`)
	found := accepted(t, tab.AwaitText("#landmark-excerpt pre", "landmarks:"), true).Sensing.Calibration.Model(16.0 / 9)
	if r3.Norm(r3.Sub(found.Position, truth.Position)) > 0.3 {
		t.Errorf("the camera is at %v, and was put at %v", truth.Position, found.Position)
	}
}

func fitsAPhone(_ *testing.T, tab *browser.Tab, _ *watchedDemo) {
	tab.Do(chromedp.EmulateViewport(340, 700))
	for _, mode := range []string{"camera", "zones", "live"} {
		tab.Click(`nav [href="#` + mode + `"]`)
		tab.Await(`document.body.dataset.mode === "` + mode + `" && document.documentElement.scrollWidth <= 340`)
	}
	tab.Do(chromedp.ResetViewport())
}

func privacyTakesThePictureAway(t *testing.T, tab *browser.Tab, demo *watchedDemo) {
	inbox := mosquitto.Subscribe(t, mqtt.Broker{Address: demo.find(demo.stdout, `(tcp://\S+)\n`)}, "demo")
	tab.Await(pictureShown)
	inbox.Send("enabled/set", "OFF", false)
	tab.AwaitText("#now-who", "Not listening")
	tab.AwaitText("#picture-absent", "privacy switch is off")
	tab.Await(`!$("#picture-image").checkVisibility() && !$(".talker")`)
	inbox.Send("enabled/set", "ON", false)
	tab.Await(pictureShown)
}

func recovers(t *testing.T, tab *browser.Tab, demo *watchedDemo) {
	wantLost := func() {
		tab.AwaitText("#lost", "Lost the daemon")
		tab.Await(`!$("#picture-image").checkVisibility() && !$(".talker")`)
	}
	wantLive := func() { tab.Await(`!$("#lost").textContent && $(".speaking") && ` + pictureShown) }
	check(t, demo.cmd.Process.Signal(syscall.SIGSTOP))
	wantLost()
	check(t, demo.cmd.Process.Signal(syscall.SIGCONT))
	wantLive()

	before := tab.AwaitText("#lanes small", "-")
	demo.address.Store(nil)
	demo.stop()
	wantLost()
	demo.start()
	wantLive()
	tab.Await(fmt.Sprintf(`$("#lanes rect") && !$("#lanes").textContent.includes(%q)`, before))
}
