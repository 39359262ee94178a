package chaos

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"sync/atomic"
	"testing"

	"sluice.dev/sluice/test/harness"
)

// knife kills the driver at its write of a given number, before that reaches the API server or after.
type knife struct {
	at     int32
	after  bool
	writes atomic.Int32
	driver atomic.Pointer[harness.Process]
}

func (k *knife) fault(w http.ResponseWriter, r *http.Request, server http.Handler) {
	if !isWrite(r) {
		server.ServeHTTP(w, r)
		return
	}
	// Once under way, a write is seen through, so that the Jobs are counted right.
	r = r.WithContext(context.WithoutCancel(r.Context()))
	if k.writes.Add(1) != k.at {
		server.ServeHTTP(w, r)
		return
	}
	if k.after {
		server.ServeHTTP(httptest.NewRecorder(), r)
	}
	k.driver.Load().Signal(os.Kill)
}

func (k *knife) drive(s *harness.Space, args ...string) harness.Result {
	driver := s.Start(args...)
	k.driver.Store(driver)
	if result := driver.Wait(); result.Code != -1 {
		return result
	}
	return s.Sluice(args...)
}

func TestASecondDriverReachesTheSameEndWhereverTheFirstIsKilled(t *testing.T) {
	t.Parallel()
	for _, e := range endings {
		t.Run(e.vote, func(t *testing.T) {
			t.Parallel()
			whole := &knife{}
			e.play(harness.Simulated(t), whole.fault, whole.drive)
			writes := whole.writes.Load()
			t.Logf("it takes %d writes", writes)
			for point := range 2 * writes {
				k := &knife{at: point/2 + 1, after: point%2 == 1}
				if !all && point%31 != 15 {
					continue
				}
				t.Run(fmt.Sprintf("write=%d,after=%t", k.at, k.after), func(t *testing.T) {
					t.Parallel()
					e.play(harness.Simulated(t), k.fault, k.drive)
					if k.writes.Load() < k.at {
						t.Skip("this time it took fewer writes")
					}
				})
			}
		})
	}
}
