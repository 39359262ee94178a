package chaos

import (
	"bytes"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"
)

var timestamp = regexp.MustCompile(`"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d`)

// shifted moves every time in some JSON. The text keeps its length.
func shifted(data []byte, by time.Duration) []byte {
	const layout = `"2006-01-02T15:04:05`
	return timestamp.ReplaceAllFunc(data, func(text []byte) []byte {
		at, _ := time.Parse(layout, string(text))
		return []byte(at.Add(by).Format(layout))
	})
}

// skewed returns the server as a process sees it whose clock is ahead by so much: all times that it is told, in
// headers, objects and watch events, are that much earlier, and those that it writes are moved back. The process
// cannot tell that from a wrong clock, which a Go program cannot be given without recompiling package time.
func skewed(server http.Handler, ahead time.Duration) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		r = r.Clone(r.Context())
		r.Body = io.NopCloser(bytes.NewReader(shifted(body, ahead)))
		r.Header.Del("Accept-Encoding")
		r.Header.Set("Accept", strings.Join(slices.DeleteFunc(strings.Split(r.Header.Get("Accept"), ","), func(form string) bool { return strings.Contains(form, "protobuf") }), ","))
		shifter := &shiftingWriter{ResponseWriter: w, by: -ahead}
		server.ServeHTTP(shifter, r)
		_, _ = w.Write(shifted(shifter.partial, -ahead))
	})
}

// shiftingWriter passes on whole lines, so that no time is cut in two.
type shiftingWriter struct {
	http.ResponseWriter
	by      time.Duration
	partial []byte
}

func (s *shiftingWriter) Unwrap() http.ResponseWriter { return s.ResponseWriter }

func (s *shiftingWriter) WriteHeader(code int) {
	if date, err := http.ParseTime(s.Header().Get("Date")); err == nil {
		s.Header().Set("Date", date.Add(s.by).Format(http.TimeFormat))
	}
	s.ResponseWriter.WriteHeader(code)
}

func (s *shiftingWriter) Write(data []byte) (int, error) {
	s.partial = append(s.partial, data...)
	whole := bytes.LastIndexByte(s.partial, '\n') + 1
	_, err := s.ResponseWriter.Write(shifted(s.partial[:whole], s.by))
	s.partial = s.partial[whole:]
	return len(data), err
}
