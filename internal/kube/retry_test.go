package kube

import (
	"cmp"
	"errors"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"
)

type answer func() (*http.Response, error)

func status(code int, header http.Header, body io.Reader) (*http.Response, error) {
	return &http.Response{StatusCode: code, Header: header, Body: io.NopCloser(body)}, nil
}

// ailing gives its bad answer so many times, and then echoes the request.
type ailing struct {
	bad         answer
	times, sent int
}

func (a *ailing) RoundTrip(request *http.Request) (*http.Response, error) {
	body, _ := io.ReadAll(request.Body)
	if a.sent++; a.sent <= a.times {
		return a.bad()
	}
	return status(http.StatusOK, nil, strings.NewReader(string(body)))
}

func TestOnlyWhatIsSafeIsRepeatedAndOnlyAfterAHiccup(t *testing.T) {
	var (
		failed    answer = func() (*http.Response, error) { return status(http.StatusInternalServerError, nil, http.NoBody) }
		forbidden answer = func() (*http.Response, error) { return status(http.StatusForbidden, nil, http.NoBody) }
		busy      answer = func() (*http.Response, error) {
			return status(http.StatusServiceUnavailable, http.Header{"Retry-After": {"1"}}, http.NoBody)
		}
		cutShort answer = func() (*http.Response, error) {
			return status(http.StatusOK, nil, iotest.ErrReader(io.ErrUnexpectedEOF))
		}
		slow answer = func() (*http.Response, error) {
			time.Sleep(10 * time.Second)
			return failed()
		}
		closed  answer = func() (*http.Response, error) { return nil, io.EOF }
		reset   answer = func() (*http.Response, error) { return nil, &net.OpError{Op: "read", Err: errors.New("reset")} }
		refused answer = func() (*http.Response, error) { return nil, &net.OpError{Op: "dial", Err: errors.New("refused")} }
	)
	for name, test := range map[string]struct {
		request     string
		bad         answer
		times, sent int
	}{
		"a read":               {"GET /pods", failed, 2, 3},
		"a dry run":            {"PATCH /pods/web?dryRun=All", closed, 2, 3},
		"a deletion's dry run": {`DELETE /pods/web {"dryRun":["All"]}`, failed, 1, 2},
		"a deletion":           {"DELETE /pods/web {}", failed, 1, 1},
		"a review":             {"POST /apis/authentication.k8s.io/v1/selfsubjectreviews", reset, 1, 2},
		"half an answer":       {"GET /pods", cutShort, 1, 2},
		"a lasting failure":    {"GET /pods", failed, 99, 5},
		"a slow failure":       {"GET /pods", slow, 1, 1},
		"a write":              {"POST /pods", closed, 1, 1},
		"a write of a review":  {"POST /apis/example.test/v1/reviews", failed, 1, 1},
		"a watch":              {"GET /pods?watch=true", failed, 1, 1},
		"a refusal":            {"GET /pods", forbidden, 1, 1},
		"a time to come back":  {"GET /pods", busy, 1, 1},
		"a cluster is down":    {"GET /pods", refused, 1, 1},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				method, path, _ := strings.Cut(test.request, " ")
				path, body, _ := strings.Cut(path, " ")
				body = cmp.Or(body, "{}")
				request, err := http.NewRequestWithContext(t.Context(), method, "http://cluster.test"+path, strings.NewReader(body))
				if err != nil {
					t.Fatal(err)
				}
				server, echo := &ailing{bad: test.bad, times: test.times}, []byte(nil)
				if response, err := retrying(server).RoundTrip(request); err == nil {
					echo, _ = io.ReadAll(response.Body)
					_ = response.Body.Close()
				}
				if server.sent != test.sent || (string(echo) == body) != (test.sent > test.times) {
					t.Errorf("it was sent %d times and answered %q, want %d times", server.sent, echo, test.sent)
				}
			})
		})
	}
}
