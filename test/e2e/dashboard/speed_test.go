package dashboard

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"sluice.dev/sluice/test/harness"
)

func report(b *testing.B, name string, times []time.Duration) {
	b.Helper()
	slices.Sort(times)
	b.ReportMetric(float64(times[len(times)/2].Milliseconds()), name+"-median-ms")
	b.ReportMetric(float64(times[len(times)-1].Milliseconds()), name+"-worst-ms")
}

// BenchmarkDashboard times a gate from its start, by the status, until it is in the page; and the loading of large pages.
func BenchmarkDashboard(b *testing.B) {
	s := harness.Private(b)
	large := s.Beside(b)
	write(large, "", services(100)...)
	large.Sluice("deploy").Exits(0)
	crowd(s, 998)
	deploy(s, gated, "first")
	ui := serve(s)
	page := ui.open("/")
	load := func(path string) time.Duration {
		began := time.Now()
		page.visit(path)
		return time.Since(began)
	}
	var gate, list, release []time.Duration
	for number := 2; b.Loop(); number++ {
		list, release = append(list, load("/")), append(release, load("/apps/"+large.Namespace+"/shop"))
		page.visit(ui.shop())
		evaluate[bool](page, fmt.Sprintf(`window.seen = new Promise(done => new MutationObserver(() => document.body.textContent.includes("Release %d is waiting") && done(Date.now()))
			.observe(document.body, {subtree: true, childList: true, characterData: true})); true`, number))
		deploy(s, gated, fmt.Sprint(number))
		seen := time.UnixMilli(evaluate[int64](page, "window.seen"))
		gate = append(gate, seen.Sub(s.Status("shop").Release.Steps[0].StartedAt))
	}
	report(b, "gate", gate)
	report(b, "list", list)
	report(b, "release", release)
}
