package chaos

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/test/harness"
)

const (
	// skew is beyond the gate's timeout, and every other.
	skew = 20 * time.Minute
	// leaseSafeFor is how long a driver goes on without a renewal.
	leaseSafeFor = 6 * time.Second
)

// referee knows who has the Lease, from the writes of it that the server has accepted.
type referee struct {
	tb testing.TB

	mu       sync.Mutex
	holder   string
	renewed  time.Time
	renewals int
	// former are those who have lost it.
	former []string
}

// as stands before one process.
func (ref *referee) as(name string, ahead time.Duration) fault {
	return func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		server = skewed(server, ahead)
		if !strings.Contains(r.URL.Path, "/leases") || (r.Method != http.MethodPost && r.Method != http.MethodPut) {
			if holder, _ := ref.state(); isWrite(r) && holder != "" && holder != name {
				ref.tb.Errorf("%s does %s %s while %s drives", name, r.Method, r.URL.Path, holder)
			}
			server.ServeHTTP(w, r)
			return
		}
		arrived, answer := time.Now(), httptest.NewRecorder()
		server.ServeHTTP(answer, r.WithContext(context.WithoutCancel(r.Context())))
		if answer.Code < http.StatusMultipleChoices {
			ref.took(name, arrived)
		}
		relay(w, answer)
	}
}

func (ref *referee) took(name string, at time.Time) {
	ref.mu.Lock()
	defer ref.mu.Unlock()
	if ref.holder != name {
		// A loaded machine may hold a renewal up between its stamp and the proxy, so the margin is wide.
		if age := at.Sub(ref.renewed); age < leaseSafeFor/2 {
			ref.tb.Errorf("%s steals the Lease, which %s renewed %s ago", name, ref.holder, age)
		}
		ref.former = append(ref.former, ref.holder)
		ref.holder, ref.renewals = name, 0
	}
	ref.renewed = at
	ref.renewals++
}

func (ref *referee) state() (holder string, renewals int) {
	ref.mu.Lock()
	defer ref.mu.Unlock()
	return ref.holder, ref.renewals
}

// awaitRenewals lets a process renew the Lease twice more, which gives the others time to do harm.
func (ref *referee) awaitRenewals(s *harness.Space, name string) {
	s.TB.Helper()
	holder, before := ref.state()
	if holder != name {
		before = 0
	}
	s.Eventually(name+" has the Lease, and renews it", func() bool {
		holder, renewals := ref.state()
		return s.TB.Failed() || ref.hasLost(name) || (holder == name && renewals >= before+2)
	})
	if s.TB.Failed() {
		s.TB.FailNow()
	}
	if ref.hasLost(name) {
		s.TB.Skipf("%s was held up for so long that its Lease ran out", name)
	}
}

func (ref *referee) hasLost(name string) bool {
	ref.mu.Lock()
	defer ref.mu.Unlock()
	return slices.Contains(ref.former, name)
}

// The first driver dies with a Job just made, and the second at the gate. Each successor has followed it with the opposite error.
func TestCommandsWithWrongClocksDriveInTurn(t *testing.T) {
	t.Parallel()
	firstAhead := []time.Duration{skew}
	if all {
		firstAhead = append(firstAhead, -skew)
	}
	for _, ahead := range firstAhead {
		t.Run(fmt.Sprint(ahead), func(t *testing.T) {
			t.Parallel()
			s, ref := harness.Simulated(t), &referee{tb: t}
			write(s, "one")
			s.Sluice("deploy").Exits(0)
			write(s, "two")
			var jobs atomic.Int32
			refereed := ref.as("the first", ahead).counting(&jobs)
			first := s.Behind(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
				if !isWrite(r) || !strings.Contains(r.URL.Path, "/jobs") {
					refereed(w, r, server)
					return
				}
				// It never learns of its Job.
				refereed(httptest.NewRecorder(), r, server)
				<-r.Context().Done()
			}).Start("deploy")
			s.Eventually("the migration has its Job", func() bool { return jobs.Load() > 0 })

			second := s.Behind(ref.as("the second", -ahead).counting(&jobs)).Start("deploy")
			s.Eventually("the second follows", func() bool { return strings.Contains(second.Said(), "which is driving") || ref.hasLost("the first") })
			ref.awaitRenewals(s, "the first")
			first.Signal(os.Kill)
			second.Await("waiting for `sluice approve")

			third := s.Behind(ref.as("the third", ahead).counting(&jobs)).Start("resume", "shop").Await("gate qa")
			ref.awaitRenewals(s, "the second")
			second.Signal(os.Kill)
			ref.awaitRenewals(s, "the third")
			harness.Equal(s, "the phase at the gate", s.Field("releases.sluice.dev/shop-2", ".status.phase"), string(v1alpha1.PhaseWaiting))
			s.Sluice(append(s.As("ana", "approver"), "approve", "shop")...).Exits(0)
			third.Wait().Exits(0)
			endings[0].check(s, jobs.Load())

			for text := range strings.FieldsSeq(s.Field("releases.sluice.dev/shop-2", ".status.steps[*]['startedAt','finishedAt']")) {
				if at, err := time.Parse(time.RFC3339, text); err != nil || time.Since(at).Abs() > skew/2 {
					t.Errorf("a step has the time %s, which is not the server's", text)
				}
			}
		})
	}
}
