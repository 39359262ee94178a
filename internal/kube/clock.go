package kube

import (
	"net/http"
	"sync/atomic"
	"time"
)

// tolerance covers the Date header's whole seconds and a slow answer.
const tolerance = 2 * time.Second

// Clock tells the API server's time. Deadlines and Leases pass from one driver
// to the next, and a laptop's clock may be minutes off.
type Clock struct {
	offset atomic.Int64
}

// Now returns the time, to the precision that a status stores.
func (c *Clock) Now() time.Time {
	return time.Now().Add(time.Duration(c.offset.Load())).Truncate(time.Microsecond)
}

// correct takes note that the server's clock read date at some moment between sent and received.
func (c *Clock) correct(date, sent, received time.Time) {
	// A slow answer says less, but on a slow link it is all that tells of a clock which is minutes off.
	doubt := tolerance
	if took := received.Sub(sent); took > tolerance/2 {
		doubt += took
	}
	measured := date.Add(time.Second / 2).Sub(received)
	if (measured - time.Duration(c.offset.Load())).Abs() > doubt {
		c.offset.Store(int64(measured))
	}
}

func (c *Clock) listenTo(next http.RoundTripper) http.RoundTripper {
	return listener{clock: c, next: next}
}

type listener struct {
	clock *Clock
	next  http.RoundTripper
}

func (l listener) RoundTrip(request *http.Request) (*http.Response, error) {
	sent := time.Now()
	response, err := l.next.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	if date, err := http.ParseTime(response.Header.Get("Date")); err == nil {
		l.clock.correct(date, sent, time.Now())
	}
	return response, nil
}

// WrappedRoundTripper lets client-go reach the transport, to cancel requests and close connections.
func (l listener) WrappedRoundTripper() http.RoundTripper { return l.next }
