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

	"sluice.dev/sluice/test/harness"
)

// browsers keeps a small machine from running more than two at once.
var browsers = make(chan struct{}, 2)

// tab is a page in a Chromium of its own.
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
		tb.Fatal("CHROMIUM names no program")
	}
	tb.Skip("there is no Chromium on the PATH; CHROMIUM can name one")
	return ""
}

// open follows the URL with the token. An error of a script, or against the content security policy, fails the test.
func (s *server) open(path string) *tab {
	s.TB.Helper()
	options := append(slices.Clone(chromedp.DefaultExecAllocatorOptions[:]), chromedp.ExecPath(chromium(s.TB)), chromedp.WindowSize(1280, 900), chromedp.DisableGPU,
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.WSURLReadTimeout(harness.Patience))
	browsers <- struct{}{}
	limited, giveUp := context.WithTimeout(context.Background(), 2*harness.Patience)
	allocator, stop := chromedp.NewExecAllocator(limited, options...)
	ctx, closeTab := chromedp.NewContext(allocator)
	var listening sync.WaitGroup
	s.TB.Cleanup(func() { closeTab(); stop(); giveUp(); listening.Wait(); <-browsers })
	b := &tab{s, ctx}
	b.do()
	console := chromedp.Console(ctx)
	listening.Go(func() {
		for message, err := range console {
			if err != nil {
				return
			}
			if strings.Contains(message.Text, "Uncaught") || strings.Contains(message.Text, "Content Security Policy") {
				s.TB.Errorf("the console says: %s", message.Text)
			}
		}
	})
	b.visit(path + "?token=" + s.token)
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

// text returns what can be read in the elements that a selector finds.
func (b *tab) text(selector string) string {
	b.TB.Helper()
	return evaluate[string](b, fmt.Sprintf(`[...document.querySelectorAll(%q)].filter(e => e.checkVisibility()).map(e => e.innerText ?? e.textContent).join("\n")`, selector))
}

// sees waits until all the texts can be read there.
func (b *tab) sees(selector string, texts ...string) {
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

// click clicks with the mouse. A page that is live may move under it, so it does so until what should follow is there.
func (b *tab) click(selector, follows string) {
	b.TB.Helper()
	b.Eventually("a click on "+selector+" brings "+follows, func() bool {
		at := evaluate[[]float64](b, fmt.Sprintf(`(e => { if (!e?.checkVisibility() || e.disabled) return []; e.scrollIntoView({block: "nearest"});
			const r = e.getBoundingClientRect(); return [r.x + r.width / 2, r.y + r.height / 2] })(document.querySelector(%q))`, selector))
		if len(at) == 2 {
			b.do(chromedp.MouseClickXY(at[0], at[1]))
		}
		return evaluate[bool](b, fmt.Sprintf("document.querySelector(%q) !== null", follows))
	})
}

// begin opens the dialog of an action that has a button on the page.
func (b *tab) begin(action string) {
	b.TB.Helper()
	b.click(fmt.Sprintf(".notice [data-dialog=%s]", action), "#dialog[open]")
}

// choose opens the dialog of an action in the menu.
func (b *tab) choose(action string) {
	b.TB.Helper()
	b.click(".menu:not([open]) summary", ".menu[open]")
	b.click(fmt.Sprintf(".menu [data-dialog=%s]", action), "#dialog[open]")
}

func (b *tab) fill(field, text string) {
	b.TB.Helper()
	b.do(chromedp.SendKeys(chromedp.CSS("#dialog [name="+field+"]"), text))
}

// confirm sends the dialog, and returns its error, or "" once it has closed.
func (b *tab) confirm() (refusal string) {
	b.TB.Helper()
	b.do(chromedp.Click(chromedp.CSS("#dialog [type=submit]")))
	b.Eventually("the dialog is answered", func() bool {
		refusal = b.text("#dialog .error")
		return refusal != "" || b.text("#dialog") == ""
	})
	return refusal
}

// looks checks the page in both themes and at the width of a phone. SLUICE_SCREENSHOTS names a folder for pictures of them.
func (b *tab) looks(name string) {
	b.TB.Helper()
	for _, look := range []struct {
		name, theme string
		width       int64
	}{{"phone", "light", 375}, {"dark", "dark", 1280}, {"light", "light", 1280}} {
		b.do(chromedp.EmulateViewport(look.width, 800))
		if width := evaluate[int64](b, fmt.Sprintf("document.documentElement.dataset.theme = %q; document.documentElement.scrollWidth", look.theme)); width > look.width {
			b.TB.Errorf("%s is %d pixels wide on a screen of %d", name, width, look.width)
		}
		if dir := os.Getenv("SLUICE_SCREENSHOTS"); dir != "" {
			picture, err := chromedp.Run(b.ctx, chromedp.FullScreenshot(100))
			if err == nil {
				err = os.WriteFile(filepath.Join(dir, name+"-"+look.name+".png"), picture, 0o600)
			}
			if err != nil {
				b.TB.Fatal(err)
			}
		}
	}
}
