package panel

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"jatlas/pkg/internal/fixture"
)

//go:embed testdata/find.js
var findScript string

const patience = 3 * time.Minute

// A tab is a page of headless Chromium, driven with real keys and clicks.
type tab struct {
	t   *testing.T
	ctx context.Context

	mu     sync.Mutex
	errors []string // from the console
}

func openTab(t *testing.T) *tab {
	t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(fixture.Chromium(t)), chromedp.DisableGPU,
		chromedp.Flag("disable-component-update", true), chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"))
	ctx, endBrowser := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, endTab := chromedp.NewContext(ctx)
	b := &tab{t: t, ctx: ctx}
	var reading sync.WaitGroup
	t.Cleanup(func() {
		endTab()
		endBrowser()
		reading.Wait()
	})
	b.resize(1360, 800)
	_, err := chromedp.Call(ctx, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: findScript})
	fixture.Check(t, err)
	messages := chromedp.Console(ctx)
	reading.Go(func() {
		for message, err := range messages {
			if err != nil {
				return
			}
			if message.Type == chromedp.ConsoleError || message.IsException() {
				b.mu.Lock()
				b.errors = append(b.errors, message.Text)
				b.mu.Unlock()
			}
		}
	})
	return b
}

// run runs a subtest in this tab. It fails on any error in the console.
func (b *tab) run(name string, test func(t *testing.T)) {
	parent := b.t
	parent.Run(name, func(t *testing.T) {
		b.t = t
		defer func() {
			if errors := b.consoleErrors(); len(errors) > 0 {
				t.Errorf("errors in the console:\n%s", strings.Join(errors, "\n"))
			}
			b.t = parent
		}()
		test(t)
	})
}

// consoleErrors returns the errors since it was last called.
func (b *tab) consoleErrors() []string {
	b.mu.Lock()
	defer b.mu.Unlock()
	errors := b.errors
	b.errors = nil
	return errors
}

func (b *tab) do(actions ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	fixture.Check(b.t, chromedp.Do(b.ctx, actions...))
}

func (b *tab) resize(width, height int64) { b.do(chromedp.EmulateViewport(width, height)) }

func (b *tab) prefer(scheme string) {
	features := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}
	_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: features})
	fixture.Check(b.t, err)
}

// js formats an expression, with the arguments as JavaScript values.
func js(format string, args ...any) string {
	for i, arg := range args {
		spelled, _ := json.Marshal(arg)
		args[i] = string(spelled)
	}
	return fmt.Sprintf(format, args...)
}

func evaluate[T any](b *tab, expression string) T {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](expression))
	fixture.Check(b.t, err)
	return value
}

// eventually waits until the condition holds, and reports whether it came to.
func eventually(holds func() bool) bool {
	tick := time.NewTicker(25 * time.Millisecond)
	defer tick.Stop()
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); <-tick.C {
		if holds() {
			return true
		}
	}
	return false
}

func (b *tab) until(condition string) {
	b.t.Helper()
	if !eventually(func() bool {
		holds, err := chromedp.Run(b.ctx, chromedp.Evaluate[bool]("Boolean("+condition+")"))
		return err == nil && holds
	}) {
		b.shoot("failure")
		b.t.Fatalf("%s never held. The page says:\n%s", condition, evaluate[string](b, `findAll("body").map(e => e.innerText).join("\n")`))
	}
}

// see waits for a visible element that matches the selector and holds the text.
func (b *tab) see(selector, text string) {
	b.t.Helper()
	b.until(js("settled() && findAll(%s, %s).length", selector, text))
}

func (b *tab) count(selector string) int {
	b.t.Helper()
	return evaluate[int](b, js("findAll(%s).length", selector))
}

func (b *tab) open(address string) {
	b.t.Helper()
	b.do(chromedp.Navigate(address))
	b.until("settled()")
}

type point struct {
	X float64 `json:"x"`
	Y float64 `json:"y"`
}

func (b *tab) pointAt(selector, text string) point {
	b.t.Helper()
	b.see(selector, text)
	return evaluate[point](b, js("pointAt(findAll(%s, %s)[0])", selector, text))
}

func (b *tab) click(selector, text string) {
	b.t.Helper()
	at := b.pointAt(selector, text)
	b.do(chromedp.MouseClickXY(at.X, at.Y))
}

// press types as a keyboard does: a key's text comes with its keydown, so a page
// that cancels the key cancels the text. chromedp.KeyEvent sends the text
// afterwards regardless, into whatever has the focus by then.
func (b *tab) press(keys ...string) {
	b.t.Helper()
	for _, key := range strings.Join(keys, "") {
		events := kb.Encode(key)
		down, up := *events[0], *events[len(events)-1]
		if next := events[1]; next.Type == kb.KeyChar {
			down.Text, down.UnmodifiedText = next.Text, next.UnmodifiedText
		}
		for _, event := range []input.DispatchKeyEventParams{down, up} {
			_, err := chromedp.Call(b.ctx, input.DispatchKeyEvent, event)
			fixture.Check(b.t, err)
		}
	}
}

// download returns the file that a click saves.
func (b *tab) download(selector, text, name string) string {
	b.t.Helper()
	dir := b.t.TempDir()
	_, err := chromedp.CallBrowser(b.ctx, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: dir})
	fixture.Check(b.t, err)
	b.click(selector, text)
	var data []byte
	if !eventually(func() bool { data, _ = os.ReadFile(filepath.Join(dir, name)); return len(data) > 0 }) {
		b.t.Fatalf("%s was not saved", name)
	}
	return string(data)
}

// shoot saves a screenshot, if JATLAS_TEST_SCREENSHOTS names a folder for them.
func (b *tab) shoot(name string) {
	b.t.Helper()
	if dir := os.Getenv("JATLAS_TEST_SCREENSHOTS"); dir != "" {
		image, err := chromedp.Run(b.ctx, chromedp.CaptureScreenshot())
		fixture.Check(b.t, err)
		fixture.Write(b.t, dir, name+".png", string(image))
	}
}
