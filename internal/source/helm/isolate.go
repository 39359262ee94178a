package helm

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime/metrics"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/problem"
)

// A template is a program: it can loop for ever, fill all memory or overflow the stack, and Go can stop none of that
// within a process. So a controller renders in a child, which asks its parent for all that it needs from outside.
const (
	renderTimeout = time.Minute
	renderMemory  = 512 << 20
	// One that has had its turn no longer keeps others waiting, and so may keep less memory.
	renderTurn = 5 * time.Second
	lateMemory = renderMemory / 2
	// ChildCommand is the argument with which the program must call ServeChild.
	ChildCommand = "internal-render"
)

// children bounds the memory that all renderings take together.
var children = make(chan struct{}, 3)

// packet goes either way. The parent's first holds the release, and the child's last the result.
type packet struct {
	Release *Release `json:"release,omitempty"`

	// Ask is capabilities, lookup, locate or get, about Words.
	Ask   string   `json:"ask,omitempty"`
	Words []string `json:"words,omitempty"`

	Kinds  []schema.GroupVersionKind `json:"kinds,omitempty"`
	Object bundle.Values             `json:"object,omitempty"`
	Origin problem.Origin            `json:"origin,omitzero"`
	Text   string                    `json:"text,omitempty"`
	Error  string                    `json:"error,omitempty"`

	Objects  bundle.List  `json:"objects,omitempty"`
	Problems problem.List `json:"problems,omitempty"`
}

func renderInChild(ctx context.Context, r Release) ([]bundle.Object, string, error) {
	select {
	case children <- struct{}{}:
	case <-ctx.Done():
		return nil, "", ctx.Err()
	}
	leave := sync.OnceFunc(func() { <-children })
	defer leave()
	defer time.AfterFunc(renderTurn, leave).Stop()
	limited, cancel := context.WithTimeout(ctx, renderTimeout)
	defer cancel()
	self, err := os.Executable()
	if err != nil {
		return nil, "", err
	}
	child := exec.CommandContext(limited, self, ChildCommand)
	child.Env = []string{"GOMAXPROCS=2", "GOMEMLIMIT=200MiB"}
	in, inErr := child.StdinPipe()
	out, outErr := child.StdoutPipe()
	if err := cmp.Or(inErr, outErr, child.Start()); err != nil {
		return nil, "", fmt.Errorf("starting to render: %w", err)
	}
	defer func() {
		cancel()
		_ = child.Wait() // its last message has told all
	}()

	var trouble error
	to, from := json.NewEncoder(in), json.NewDecoder(out)
	answer := packet{Release: &r}
	for {
		var m packet
		if to.Encode(answer) != nil || from.Decode(&m) != nil {
			return nil, "", cmp.Or(ctx.Err(), refuse(r.Chart.Place, fmt.Sprintf("rendering it takes more than %s or %d MiB", renderTimeout, renderMemory>>20), "Look for a template that loops or calls itself."))
		}
		switch {
		case m.Ask != "":
		case trouble != nil:
			return nil, "", fmt.Errorf("rendering the chart: %w", trouble)
		case m.Error != "":
			return nil, "", errors.New(m.Error)
		default:
			return m.Objects, m.Text, m.Problems.Err()
		}
		if answer, err = r.answer(limited, m); err != nil {
			answer.Error = err.Error()
			// A schema that cannot be fetched is the chart's problem, and not the cluster's.
			if m.Ask != "get" {
				trouble = err
			}
		}
	}
}

func (r Release) answer(ctx context.Context, m packet) (answer packet, err error) {
	switch m.Ask {
	case "capabilities":
		answer.Text, answer.Kinds, err = r.Cluster.Capabilities()
	case "lookup":
		answer.Object, err = r.Cluster.Lookup(ctx, schema.FromAPIVersionAndKind(m.Words[0], m.Words[1]), m.Words[2], m.Words[3])
	case "locate":
		answer.Origin = r.LocateValue(m.Words)
	case "get":
		answer.Text, err = r.Get(ctx, m.Words[0])
	}
	return answer, err
}

// parent is a child's way to the cluster.
type parent struct {
	to   *json.Encoder
	from *json.Decoder
}

func (p parent) ask(what string, words ...string) (answer packet, err error) {
	if err = p.to.Encode(packet{Ask: what, Words: words}); err == nil {
		err = p.from.Decode(&answer)
	}
	if answer.Error != "" {
		err = errors.New(answer.Error)
	}
	return answer, err
}

func (p parent) Capabilities() (string, []schema.GroupVersionKind, error) {
	answer, err := p.ask("capabilities")
	return answer.Text, answer.Kinds, err
}

func (p parent) Lookup(_ context.Context, kind schema.GroupVersionKind, namespace, name string) (map[string]any, error) {
	answer, err := p.ask("lookup", kind.GroupVersion().String(), kind.Kind, namespace, name)
	if answer.Object == nil {
		return map[string]any{}, err
	}
	return answer.Object, err
}

// ServeChild renders one chart for the process that started this one.
func ServeChild(ctx context.Context, in io.Reader, out io.Writer) error {
	go exitPastLimits()
	p := parent{json.NewEncoder(out), json.NewDecoder(in)}
	var first packet
	if err := p.from.Decode(&first); err != nil || first.Release == nil {
		return errors.New("only the controller can start this command")
	}
	r := *first.Release
	r.Cluster = p
	r.LocateValue = func(path []string) problem.Origin {
		answer, _ := p.ask("locate", path...)
		return answer.Origin
	}
	r.Get = func(_ context.Context, address string) (string, error) {
		answer, err := p.ask("get", address)
		return answer.Text, err
	}
	var result packet
	var err error
	if result.Objects, result.Text, err = Render(ctx, r); err != nil && !errors.As(err, &result.Problems) {
		result.Error = err.Error()
	}
	return p.to.Encode(result)
}

// exitPastLimits also watches the time, since a parent that was killed stops nothing.
func exitPastLimits() {
	used := []metrics.Sample{{Name: "/memory/classes/total:bytes"}}
	for began := time.Now(); ; time.Sleep(5 * time.Millisecond) {
		metrics.Read(used)
		if memory := used[0].Value.Uint64(); memory > renderMemory || (memory > lateMemory && time.Since(began) > renderTurn) || time.Since(began) > renderTimeout {
			os.Exit(1)
		}
	}
}
