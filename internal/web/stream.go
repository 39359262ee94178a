package web

import (
	"context"
	"encoding/json"
	"fmt"
	"html/template"
	"net/http"
	"time"

	"sluice.dev/sluice/internal/stringsx"
)

const (
	// minFrameDelay and maxFrameDelay bound the pause after each frame, which merges a burst of changes into one frame.
	minFrameDelay = 100 * time.Millisecond
	maxFrameDelay = 250 * time.Millisecond
	// refreshInterval is how often a page is rendered without a watch event, to pick up changes that no watch reports.
	refreshInterval = 2 * time.Second
	// heartbeatInterval is how often a stream says that it is alive, and whether the cluster is.
	heartbeatInterval = time.Second
)

// firstFrame renders a page once. If the cluster stops answering meanwhile, it gives up and says so.
func (s *Server) firstFrame(ctx context.Context, p page) frame {
	rendered := make(chan frame, 1)
	go func() { rendered <- p.frame() }()
	for heartbeat := time.Tick(heartbeatInterval); ; {
		select {
		case f := <-rendered:
			return f
		case <-ctx.Done():
			return p.errorFrame(ctx.Err())
		case <-heartbeat:
			if err := s.probe.check(); err != nil {
				return p.errorFrame(err)
			}
		}
	}
}

// stream sends frames as server-sent events. Each frame is complete, so a browser that reconnects needs no earlier ones.
//
// The heartbeat is the event "pulse". Its data is empty, or says why the cluster cannot be read. It does not wait for a frame,
// because rendering one blocks for as long as the API server does.
func (s *Server) stream(w http.ResponseWriter, r *http.Request, p page) {
	w.Header().Set("Content-Type", "text/event-stream")
	// An event's data ends at a line break, so it is encoded as a JSON string.
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	send := func(event, data string) bool {
		_, _ = fmt.Fprintf(w, "event: %s\ndata: ", event) // Flush reports a lost connection.
		_ = encoder.Encode(data)
		_, _ = fmt.Fprintln(w)
		return http.NewResponseController(w).Flush() == nil
	}
	frames := make(chan template.HTML)
	go p.renderChanges(r.Context(), frames)
	for heartbeat, connected := time.Tick(heartbeatInterval), true; connected; {
		select {
		case <-r.Context().Done():
			return
		case html := <-frames:
			connected = send("message", string(html))
		case <-heartbeat:
			connected = send("pulse", warningOf(s.probe.check()))
		}
	}
}

// warningOf returns the text of the banner for a failure to read the cluster, or "" for nil.
func warningOf(err error) string {
	if err == nil {
		return ""
	}
	_, body := errorResponse(err)
	return stringsx.Capitalize(body.Error) + ". This page may be out of date. " + body.Next
}

// renderChanges sends the HTML of the page, and again whenever it has changed, until ctx is done.
func (p page) renderChanges(ctx context.Context, frames chan<- template.HTML) {
	var last template.HTML
	for {
		started := time.Now()
		if html := p.frame().html; html != last {
			select {
			case frames <- html:
				last = html
			case <-ctx.Done():
				return
			}
		}
		// A page that is slow to render pauses for longer.
		time.Sleep(min(max(minFrameDelay, time.Since(started)), maxFrameDelay))
		select {
		case <-ctx.Done():
			return
		case <-p.changed:
		case <-time.After(refreshInterval):
		}
	}
}
