package chaos

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/test/harness"
)

// weather is the faults that one command meets.
type weather struct {
	// lag is how late the first of a burst of watch events comes.
	lag time.Duration
	// conflicts has a bit for each of the first updates: somebody else edits the object just before.
	conflicts uint8
	// crashAt, unless 0, is the write at which it is killed, before that reaches the server or after.
	crashAt    int
	crashAfter bool
}

func (w weather) String() string {
	return fmt.Sprintf("lag %s, conflicts %08b, crash at write %d (after it: %t)", w.lag, w.conflicts, w.crashAt, w.crashAfter)
}

func forecast(dice *rand.Rand) (w weather) {
	if dice.IntN(3) == 0 {
		w.lag = time.Duration(50+dice.IntN(350)) * time.Millisecond
	}
	if dice.IntN(3) == 0 {
		w.conflicts = 1<<dice.IntN(3) | 1<<dice.IntN(8)
	}
	if dice.IntN(3) == 0 {
		w.crashAt, w.crashAfter = 1+dice.IntN(20), dice.IntN(2) == 0
	}
	return w
}

// passage carries one command's requests, through the weather and past the auditor.
type passage struct {
	weather
	audit   *auditor
	effects *tally
	verb    string
	// held counts the watch events that are on their way.
	held atomic.Int32

	// mu lets one write through at a time, so that the auditor sees what each has done.
	mu              sync.Mutex
	driver          *harness.Process
	over            bool
	writes, updates int
}

// run returns once the command has ended, and none of its writes can still land.
func (p *passage) run(args []string) harness.Result {
	behind := p.audit.Behind(p.fault)
	p.mu.Lock()
	p.driver = behind.Start(args...)
	p.mu.Unlock()
	result := p.driver.Wait()
	p.mu.Lock()
	defer p.mu.Unlock()
	p.over = true
	// This stands for the ten seconds in which a dead driver's Lease runs out.
	leases := p.audit.client(coordinationv1.SchemeGroupVersion.WithResource("leases"))
	if result.Code == -1 {
		p.audit.must(leases.DeleteCollection(context.Background(), metav1.DeleteOptions{}, metav1.ListOptions{}))
	}
	return result
}

func (p *passage) fault(w http.ResponseWriter, r *http.Request, server http.Handler) {
	if r.URL.Query().Has("watch") && p.lag > 0 {
		w = &laggingWriter{ResponseWriter: w, passage: p}
	}
	if !isWrite(r) {
		server.ServeHTTP(w, r)
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.writes++
	if p.writes == p.crashAt && !p.crashAfter {
		p.crash()
	}
	if p.over {
		return
	}
	answer := p.write(r.WithContext(context.WithoutCancel(r.Context())), server)
	if p.writes == p.crashAt {
		p.crash()
	}
	relay(w, answer)
}

func (p *passage) crash() {
	p.over = true
	if p.driver.Signal(os.Kill).Code == -1 {
		p.effects.add(crashed)
	}
}

func (p *passage) write(r *http.Request, server http.Handler) *httptest.ResponseRecorder {
	c, answer := changeOf(r), httptest.NewRecorder()
	if p.held.Load() > 0 {
		p.effects.add(actedOnStale)
	}
	edited := c.method == http.MethodPut && strings.Contains(c.path, v1alpha1.GroupVersion.String()) && p.editFirst(c)
	accepted := p.audit.before(c)
	r.Header.Del("Accept-Encoding")
	switch server.ServeHTTP(answer, r); {
	case answer.Code == http.StatusConflict && edited:
		p.effects.add(conflicted)
	case answer.Code < http.StatusMultipleChoices:
		accepted(answer.Code, answer.Body.Bytes())
		p.effects.add(effectOf(p.audit.world, p.verb, c, answer.Body.Bytes()))
	}
	return answer
}

// editFirst may annotate the object, as another tool would, and reports whether it has.
func (p *passage) editFirst(c change) bool {
	if p.updates++; p.conflicts>>(p.updates-1)&1 == 0 {
		return false
	}
	note := fmt.Appendf(nil, `{"metadata": {"annotations": {"example.test/seen": "%d"}}}`, time.Now().UnixNano())
	_, err := p.audit.client(v1alpha1.GroupVersion.WithResource(c.resource)).Patch(context.Background(), c.name, types.MergePatchType, note, metav1.PatchOptions{})
	return err == nil
}

// laggingWriter holds a watch's events back, in their order. Those that queue up behind one pass with it.
type laggingWriter struct {
	http.ResponseWriter
	passage  *passage
	caughtUp time.Time
}

func (l *laggingWriter) Unwrap() http.ResponseWriter { return l.ResponseWriter }

func (l *laggingWriter) Write(data []byte) (int, error) {
	if time.Since(l.caughtUp) > l.passage.lag/10 {
		l.passage.held.Add(1)
		time.Sleep(l.passage.lag)
		l.passage.held.Add(-1)
		l.caughtUp = time.Now()
	}
	return l.ResponseWriter.Write(data)
}
