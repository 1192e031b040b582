// Package browser gives a test one tab of headless Chromium. Every step waits
// for what it needs, and any script error or breach of the page's policy fails the test.
package browser

import (
	"context"
	"fmt"
	"os/exec"
	"testing"

	"github.com/chromedp/chromedp"

	"talkerd/internal/rig/testrig/mosquitto"
)

// Tab is a page under test.
type Tab struct {
	t   *testing.T
	ctx context.Context
}

// find returns a browser that runs, or skips the test. Ubuntu's chromium-browser may be a stub that only asks for a snap.
func find(t *testing.T) string {
	t.Helper()
	names := []string{"chromium", "google-chrome", "chromium-browser"}
	for _, name := range names {
		if exec.CommandContext(t.Context(), name, "--version").Run() == nil {
			return name
		}
	}
	t.Skipf("the page is not tested: none of %q runs here", names)
	return ""
}

// Open starts a browser, which ends with the test, and has it load an address.
func Open(t *testing.T, address string) *Tab {
	t.Helper()
	program := find(t)
	// chromedp turns the sandbox off for root, whom Chromium otherwise refuses, and for nobody else.
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(program), chromedp.DisableGPU, chromedp.WindowSize(1280, 1000),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true))
	allocator, release := chromedp.NewExecAllocator(context.WithoutCancel(t.Context()), options...)
	t.Cleanup(release)
	ctx, closeTab := chromedp.NewContext(allocator)
	tab := &Tab{t, ctx}
	tab.Do()

	console, watched := chromedp.Console(ctx), make(chan struct{})
	go func() {
		defer close(watched)
		for message, err := range console {
			if err != nil {
				return
			}
			// A daemon that a test has stopped is no fault of the page.
			if message.Type == chromedp.ConsoleException || message.Type == chromedp.ConsoleError && message.Source != "network" {
				t.Errorf("%s:%d: %s", message.URL, message.Line+1, message.Text)
			}
		}
	}()
	t.Cleanup(func() {
		if text, err := chromedp.Run(ctx, chromedp.Evaluate[string]("document.body.innerText")); err == nil && t.Failed() {
			t.Logf("the page read:\n%s", text)
		}
		_ = chromedp.Cancel(ctx)
		closeTab()
		<-watched
	})
	tab.Do(chromedp.Navigate(address))
	return tab
}

// In returns the same tab for use in a subtest.
func (b *Tab) In(t *testing.T) *Tab { return &Tab{t, b.ctx} }

// Do runs chromedp's own steps.
func (b *Tab) Do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.t.Fatal(err)
	}
}

// Evaluate returns the value of a JavaScript expression, in which $ is document.querySelector.
func Evaluate[T any](b *Tab, expression string) T {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T]("(($) => "+expression+")((css) => document.querySelector(css))"))
	if err != nil {
		b.t.Fatalf("%s: %v", expression, err)
	}
	return value
}

// Await waits until a JavaScript expression is truthy.
func (b *Tab) Await(expression string) {
	b.t.Helper()
	mosquitto.Eventually(b.t, expression, func() bool { return Evaluate[bool](b, "Boolean("+expression+")") })
}

// AwaitText waits until an element is on show with the given text in it, and returns all its text.
func (b *Tab) AwaitText(css, part string) (text string) {
	b.t.Helper()
	mosquitto.Eventually(b.t, css+" shows "+part, func() bool {
		text = Evaluate[string](b, fmt.Sprintf(`$(%q)?.checkVisibility() && $(%[1]q).textContent.includes(%q) ? $(%[1]q).textContent : ""`, css, part))
		return text != ""
	})
	return text
}

// Click clicks the middle of an element.
func (b *Tab) Click(css string) {
	b.t.Helper()
	b.ClickAt(css, 0.5, 0.5)
}

// ClickAt clicks at fractions of an element's width and height.
func (b *Tab) ClickAt(css string, across, down float64) {
	b.t.Helper()
	b.Do(chromedp.MouseClickXY(b.Pixel(css, across, down)))
}

// Pixel returns the point of the window at fractions of an element's width and height, once that is on show.
func (b *Tab) Pixel(css string, across, down float64) (x, y float64) {
	b.t.Helper()
	b.Await(fmt.Sprintf(`$(%q)?.checkVisibility() && !$(%[1]q).disabled`, css))
	box := Evaluate[[4]float64](b, fmt.Sprintf(
		`($(%q).scrollIntoView({block: "nearest"}), ["left", "top", "width", "height"].map((key) => $(%[1]q).getBoundingClientRect()[key]))`, css))
	return box[0] + across*box[2], box[1] + down*box[3]
}

// Type replaces what a field holds, key by key.
func (b *Tab) Type(css, text string) {
	b.t.Helper()
	b.Click(css)
	Evaluate[bool](b, fmt.Sprintf(`($(%q).select(), true)`, css))
	b.Do(chromedp.KeyEvent(text))
}
