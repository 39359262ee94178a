package dashboard

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"sluice.dev/sluice/test/harness"
)

// browser is the one Chromium process that all tests share. The first test that needs it starts it.
var browser struct {
	once sync.Once
	ctx  context.Context
	stop func()
	err  error
}

func TestMain(m *testing.M) {
	m.Run()
	if browser.stop != nil {
		browser.stop()
	}
}

func startBrowser(path string) {
	options := append(slices.Clone(chromedp.DefaultExecAllocatorOptions[:]),
		chromedp.ExecPath(path),
		chromedp.WindowSize(1280, 900),
		chromedp.DisableGPU,
		chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("disable-quic", true),
		chromedp.Flag("disable-component-update", true),
		// Without a GPU, a spinner keeps a core busy.
		chromedp.Flag("force-prefers-reduced-motion", true),
		chromedp.WSURLReadTimeout(harness.Timeout),
	)
	allocator, stopAllocator := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, closeBrowser := chromedp.NewContext(allocator)
	browser.ctx, browser.err = ctx, chromedp.Do(ctx)
	browser.stop = func() {
		closeBrowser()
		stopAllocator()
	}
}

// tab is a page in a window of its own, with its own cookies.
type tab struct {
	*server
	ctx context.Context
}

func chromium(tb testing.TB) string {
	tb.Helper()
	for _, name := range []string{os.Getenv("CHROMIUM"), "chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	if os.Getenv("CHROMIUM") != "" {
		tb.Fatal("CHROMIUM does not name an executable")
	}
	tb.Skip("Chromium is not on the PATH; set CHROMIUM to its path")
	return ""
}

// open logs in with the token and opens the path. A script error or a Content-Security-Policy violation fails the test.
func (s *server) open(path string) *tab {
	s.TB.Helper()
	executable := chromium(s.TB)
	if browser.once.Do(func() { startBrowser(executable) }); browser.err != nil {
		s.TB.Fatal(browser.err)
	}
	limited, cancel := context.WithTimeout(browser.ctx, 2*harness.Timeout)
	ctx, closeTab := chromedp.NewContext(limited, chromedp.WithNewBrowserContext(), chromedp.WithNewWindow(true))
	var listening sync.WaitGroup
	s.TB.Cleanup(func() {
		closeTab()
		cancel()
		listening.Wait()
	})
	b := &tab{s, ctx}
	b.do(chromedp.EmulateViewport(1280, 800))
	console := chromedp.Console(ctx)
	listening.Go(func() {
		for message, err := range console {
			if err != nil {
				return
			}
			if strings.Contains(message.Text, "Uncaught") || strings.Contains(message.Text, "Content Security Policy") {
				s.TB.Errorf("browser console error: %s", message.Text)
			}
		}
	})
	separator := "?"
	if strings.Contains(path, "?") {
		separator = "&"
	}
	b.visit(path + separator + "token=" + s.token)
	return b
}

func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.TB.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.TB.Fatal(err)
	}
}

func (b *tab) visit(path string) {
	b.TB.Helper()
	b.do(chromedp.Navigate(b.origin + path))
}

func evaluate[T any](b *tab, script string) T {
	b.TB.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](script, chromedp.EvalAwaitPromise))
	if err != nil {
		b.TB.Fatalf("%s: %v", script, err)
	}
	return value
}

// text returns the visible text of the elements that match a selector.
func (b *tab) text(selector string) string {
	b.TB.Helper()
	const script = `[...document.querySelectorAll(%q)].filter(e => e.checkVisibility()).map(e => e.innerText ?? e.textContent).join("\n")`
	return evaluate[string](b, fmt.Sprintf(script, selector))
}

// awaitText waits until the elements that match a selector show all the texts.
func (b *tab) awaitText(selector string, texts ...string) {
	b.TB.Helper()
	var got string
	seen := false
	defer func() {
		if !seen {
			b.TB.Logf("%s has: %s", selector, got)
		}
	}()
	b.Eventually(fmt.Sprintf("%s shows %q", selector, texts), func() bool {
		got = b.text(selector)
		return !slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(got, text) })
	})
	seen = true
}

// click clicks an element with the mouse until the expected element appears. A live update may move the page and make a click miss.
func (b *tab) click(selector, expected string) {
	b.TB.Helper()
	b.Eventually("a click on "+selector+" reveals "+expected, func() bool {
		at := evaluate[[]float64](b,
			fmt.Sprintf(`(e => { if (!e?.checkVisibility() || e.disabled) return []; e.scrollIntoView({block: "nearest"});
			const r = e.getBoundingClientRect(); return [r.x + r.width / 2, r.y + r.height / 2] })(document.querySelector(%q))`, selector))
		if len(at) == 2 {
			b.do(chromedp.MouseClickXY(at[0], at[1]))
		}
		return evaluate[bool](b, fmt.Sprintf("document.querySelector(%q) !== null", expected))
	})
}

// openDialog opens the dialog of an action that has a button on the page.
func (b *tab) openDialog(action string) {
	b.TB.Helper()
	b.click(fmt.Sprintf(".notice [data-dialog=%s]", action), "#dialog[open]")
}

// openMenuDialog opens the dialog of an action in the menu.
func (b *tab) openMenuDialog(action string) {
	b.TB.Helper()
	b.click(".menu:not([open]) summary", ".menu[open]")
	b.click(fmt.Sprintf(".menu [data-dialog=%s]", action), "#dialog[open]")
}

func (b *tab) fill(field, text string) {
	b.TB.Helper()
	b.do(chromedp.SendKeys(chromedp.CSS("#dialog [name="+field+"]"), text))
}

// confirm submits the dialog. It returns the dialog's error, or "" once the dialog has closed.
func (b *tab) confirm() (errorText string) {
	b.TB.Helper()
	b.do(chromedp.Click(chromedp.CSS("#dialog [type=submit]")))
	b.Eventually("the dialog closes or shows an error", func() bool {
		errorText = b.text("#dialog .error")
		return errorText != "" || b.text("#dialog") == ""
	})
	return errorText
}

// cutOffScript returns the text of the first element of a table that is wider than its own box, or reaches out of its card.
const cutOffScript = `[...document.querySelectorAll(".flush tbody :is(th, td, small, .badge)")].find(e => e.checkVisibility() &&
	(e.scrollWidth > e.clientWidth + 1 || e.getBoundingClientRect().right > e.closest(".card").getBoundingClientRect().right))
	?.innerText ?? ""`

// expectRefusal submits the dialog, checks its error, and closes it.
func (b *tab) expectRefusal(want string) {
	b.TB.Helper()
	if got := b.confirm(); !strings.Contains(got, want) {
		b.TB.Errorf("the dialog says %q, want %q", got, want)
	}
	b.do(chromedp.KeyEvent(kb.Escape))
}

// expectAbsent checks that the page's HTML, including what is hidden, has none of the texts.
func (b *tab) expectAbsent(texts ...string) {
	b.TB.Helper()
	html := evaluate[string](b, "document.documentElement.outerHTML")
	for _, text := range texts {
		if strings.Contains(html, text) {
			b.TB.Errorf("the page contains %q", text)
		}
	}
}

// checkLayout checks that the page does not scroll sideways or cut off any text, in both themes and at the width of a phone.
// If SLUICE_SCREENSHOTS names a directory, it saves a screenshot of each variant there.
func (b *tab) checkLayout(name string) {
	b.TB.Helper()
	for _, variant := range []struct {
		name, theme string
		width       int64
	}{{"phone", "light", 390}, {"dark", "dark", 1280}, {"light", "light", 1280}} {
		b.do(chromedp.EmulateViewport(variant.width, 800))
		script := fmt.Sprintf("document.documentElement.dataset.theme = %q; document.documentElement.scrollWidth", variant.theme)
		if width := evaluate[int64](b, script); width > variant.width {
			b.TB.Errorf("%s is %d pixels wide on a screen of %d", name, width, variant.width)
		}
		if cut := evaluate[string](b, cutOffScript); cut != "" {
			b.TB.Errorf("%s cuts off %q on a screen of %d", name, cut, variant.width)
		}
		if dir := os.Getenv("SLUICE_SCREENSHOTS"); dir != "" {
			screenshot, err := chromedp.Run(b.ctx, chromedp.FullScreenshot(100))
			if err != nil {
				b.TB.Fatal(err)
			}
			if err := os.WriteFile(filepath.Join(dir, name+"-"+variant.name+".png"), screenshot, 0o600); err != nil {
				b.TB.Fatal(err)
			}
		}
	}
}
