package chaos

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"time"

	"sluice.dev/sluice/test/harness"
)

const expired = `{"type": "ERROR", "object": {"apiVersion": "v1", "kind": "Status", "status": "Failure", "reason": "Expired", "code": 410, "message": "too old resource version"}}`

// flaky spoils about one request in eight, and one watch in two.
func flaky(seed uint64) fault {
	var mu sync.Mutex
	dice := rand.New(rand.NewPCG(seed, 0))
	return func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		mu.Lock()
		roll := dice.IntN(24)
		mu.Unlock()
		switch watch := r.URL.Query().Has("watch"); {
		case watch && roll < 6:
			w.Header().Set("Content-Type", "application/json")
			_, _ = fmt.Fprintln(w, expired)
		case watch && roll < 12:
			ctx, cancel := context.WithTimeout(r.Context(), 300*time.Millisecond)
			defer cancel()
			server.ServeHTTP(w, r.WithContext(ctx))
		case roll == 0:
			w.Header().Set("Retry-After", "0")
			w.WriteHeader(http.StatusTooManyRequests)
		case roll == 1:
			w.WriteHeader(http.StatusInternalServerError)
		case roll == 2 && isWrite(r):
			server.ServeHTTP(httptest.NewRecorder(), r)
			panic(http.ErrAbortHandler)
		default:
			server.ServeHTTP(w, r)
		}
	}
}

func TestAFlakyAPIServerChangesNoOutcome(t *testing.T) {
	t.Parallel()
	seeds := uint64(1)
	if all {
		seeds = 10
	}
	for _, e := range endings {
		for seed := range seeds {
			t.Run(fmt.Sprint(e.vote, seed), func(t *testing.T) {
				t.Parallel()
				s := harness.Simulated(t)
				// A command may give up before it has begun to drive. It is then run again, as a user would.
				e.play(s, flaky(seed), func(behind *harness.Space, args ...string) (result harness.Result) {
					s.Eventually("the command gets through", func() bool {
						if result = behind.Sluice(args...); result.Code != 0 {
							t.Log(result)
						}
						return result.Code == 0 || s.Field("releases.sluice.dev/shop-2", ".status.phase") == "RolledBack"
					})
					return result
				})
			})
		}
	}
}
