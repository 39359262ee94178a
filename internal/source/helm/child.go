package helm

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"math"
	"os"
	"os/signal"
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"
	"syscall"
	"time"
	_ "time/tzdata" // for dateInZone: the controller's image has no time zone files

	"k8s.io/apimachinery/pkg/runtime/schema"

	"sluice.dev/sluice/internal/problem"
)

// The child takes over before main, so that every program that calls Render can be its own child. That includes test binaries.
func init() {
	if len(os.Args) != 2 || os.Args[1] != childArgument {
		return
	}
	// Ctrl-C reaches both processes. The parent ends the child, and so never mistakes an interrupt for an exceeded limit.
	signal.Ignore(os.Interrupt, syscall.SIGTERM)
	if serveChild(context.Background(), os.Stdin, os.Stdout) != nil {
		os.Exit(1)
	}
	os.Exit(0)
}

// serveChild is the main function of the child process. It renders one chart for its parent.
func serveChild(ctx context.Context, in io.Reader, out io.Writer) error {
	var unlimitedMemory atomic.Bool
	go exitWhenOverLimits(&unlimitedMemory)
	parent := parentClient{childPipe{json.NewEncoder(out), json.NewDecoder(in)}}
	var first childMessage
	if err := parent.decoder.Decode(&first); err != nil || first.Release == nil {
		return errors.New("the parent sent no chart")
	}
	r := *first.Release
	if first.HasCluster {
		r.Cluster = parent
	}
	r.LocateValue = parent.locateValue
	r.FetchSchema = parent.fetchSchema

	executed, err := r.execute(ctx)
	result := childMessage{Text: executed.notes}
	if err == nil {
		if !r.LimitParsing {
			unlimitedMemory.Store(true)
			debug.SetMemoryLimit(math.MaxInt64)
		}
		result.Objects, err = r.parse(executed)
	}
	if err != nil && !errors.As(err, &result.Problems) {
		result.Error = err.Error()
	}
	return parent.encoder.Encode(result)
}

// exitWhenOverLimits ends the child when it uses too much memory, or when its parent has been killed. The parent's PID does not change
// on every operating system in that case, so it also ends a child that has outlasted the parent's timeout.
func exitWhenOverLimits(unlimitedMemory *atomic.Bool) {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	start, parent := time.Now(), os.Getppid()
	for range time.Tick(5 * time.Millisecond) {
		metrics.Read(samples)
		memory := samples[0].Value.Uint64() - samples[1].Value.Uint64()
		elapsed := time.Since(start)
		overLimit := memory > renderMemoryLimit || (memory > slowRenderMemoryLimit && elapsed > slotTimeout)
		if (overLimit && !unlimitedMemory.Load()) || os.Getppid() != parent || elapsed > 2*renderTimeout {
			os.Exit(1)
		}
	}
}

// parentClient is used in the child. It implements Cluster by sending queries to the parent.
type parentClient struct{ childPipe }

func (p parentClient) ask(q query, args ...string) (childMessage, error) {
	answer, err := p.exchange(childMessage{Query: q, Args: args})
	if answer.Error != "" {
		err = errors.New(answer.Error)
	}
	return answer, err
}

func (p parentClient) Capabilities() (string, []schema.GroupVersionKind, error) {
	answer, err := p.ask(queryCapabilities)
	return answer.Text, answer.Kinds, err
}

func (p parentClient) Lookup(_ context.Context, kind schema.GroupVersionKind, namespace, name string) (map[string]any, error) {
	answer, err := p.ask(queryLookup, kind.GroupVersion().String(), kind.Kind, namespace, name)
	if answer.Object == nil {
		return map[string]any{}, err
	}
	return answer.Object, err
}

func (p parentClient) locateValue(path []string) problem.Origin {
	answer, _ := p.ask(queryLocateValue, path...)
	return answer.Origin
}

func (p parentClient) fetchSchema(_ context.Context, address string) (string, error) {
	answer, err := p.ask(queryFetchSchema, address)
	return answer.Text, err
}
