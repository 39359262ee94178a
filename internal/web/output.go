package web

import (
	"context"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"sluice.dev/sluice/internal/ops"
	"sluice.dev/sluice/internal/report"
)

const (
	// maxLiveLog is the most bytes that a page reads of a running step's output. The last liveLogLines lines of those are shown.
	maxLiveLog   = 8 << 20
	liveLogLines = 100
	// A status keeps at most keptLogLines lines of a step's output, and about keptLogBytes bytes of those.
	keptLogLines = 20
	keptLogBytes = 3990
)

// output is what a page shows of a Job's output. Package ops has masked the values of Secrets in it.
type output struct {
	Text string
	// Notice, if set, says that lines are missing. URL, if set, has all of them.
	Notice, URL string
}

func storedOutput(log string) output {
	isWhole := strings.Count(log, "\n")+1 < keptLogLines && len(log) < keptLogBytes
	return output{Text: log, Notice: unless(isWhole, "Earlier output may be missing: at most the last 20 lines and 4 kB are kept.")}
}

func (v *viewer) liveOutput(ctx context.Context, work report.Release, step string) output {
	which, parameter := ops.Which{Release: work.Number}, "release"
	if work.IsRun() {
		which, parameter = ops.Which{Run: work.Number}, "run"
	}
	log, err := ops.Logs(ctx, v.e, which, step)
	if err != nil {
		return output{}
	}
	defer func() { _ = log.Close() }()
	text, _ := io.ReadAll(io.LimitReader(log, maxLiveLog)) // After an error, the partial output is still shown.
	lines := slices.Collect(strings.Lines(string(text)))
	if len(lines) <= liveLogLines && len(text) < maxLiveLog {
		return output{Text: string(text)}
	}
	query := url.Values{parameter: {strconv.Itoa(int(work.Number))}, "step": {step}}
	return output{
		Text: strings.Join(lines[max(0, len(lines)-liveLogLines):], ""), Notice: "Only part of the output is shown.",
		URL: locationOf(v.request).Path + "/output?" + query.Encode(),
	}
}

// serveOutput sends all of a step's output as plain text, as `sluice logs` does.
func (s *Server) serveOutput(w http.ResponseWriter, r *http.Request) {
	if err := checkPath(r); err != nil {
		writeError(w, err)
		return
	}
	which := ops.Which{Release: parseNumber(r.FormValue("release")), Run: parseNumber(r.FormValue("run"))}
	log, err := ops.Logs(r.Context(), s.engineFor(r), which, r.FormValue("step"))
	if err != nil {
		writeError(w, err)
		return
	}
	defer func() { _ = log.Close() }()
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	_, _ = io.Copy(w, log) // The browser may have disconnected.
}
