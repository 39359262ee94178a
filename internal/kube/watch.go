package kube

import (
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
)

// pollInterval is the pause between two reads where a watch is forbidden or has broken.
const pollInterval = 500 * time.Millisecond

// Query selects the objects of one resource, in one namespace if it is namespaced.
type Query struct {
	Resource       schema.GroupVersionResource
	Namespace      string
	Labels, Fields string
	// Everywhere is for a namespaced resource in all namespaces. Objects then go by namespace/name.
	Everywhere bool
}

// Watch keeps a copy of the objects of a Query. It is not client-go's informer
// because it must do three things that the informer does not: show our own
// writes at once, carry on by polling when it may not watch or list, and stay
// prompt on an etcd that cannot stream lists.
type Watch[T any] struct {
	session *Session
	client  dynamic.ResourceInterface
	query   Query
	begin   sync.Once
	notify  func()

	// reading keeps two reads from overtaking each other.
	reading sync.Mutex
	// again cuts the pause before the next read short.
	again chan struct{}
	// cutShort says that the last read failed only because its caller gave up, which must not fail the next caller.
	cutShort atomic.Bool

	mu sync.Mutex
	*replica[T]
	// names are the objects to ask for one by one, if listing is forbidden.
	names  map[string]bool
	last   snapshot
	failed error
}

// snapshot is the result of one read.
type snapshot struct {
	objects []unstructured.Unstructured
	version string
	// unserved says that the resource does not exist, as before its CRD does.
	unserved bool
	// unlisted is the error that forbade listing, if one did.
	unlisted error
	denied   map[string]error
}

// NewWatch returns a watch, which starts at its first Load.
func NewWatch[T any](s *Session, q Query, decode Decoder[T]) *Watch[T] {
	replica := newReplica(decode)
	replica.qualified = q.Everywhere
	return &Watch[T]{
		session: s,
		notify:  s.Notify,
		client:  s.Dynamic.Resource(q.Resource).Namespace(q.Namespace),
		query:   q,
		again:   make(chan struct{}, 1),
		replica: replica,
		names:   map[string]bool{},
	}
}

// Load returns once the copy is filled, with the named objects at least. It
// fails for as long as the copy cannot be kept fresh.
func (w *Watch[T]) Load(ctx context.Context, names ...string) error {
	w.mu.Lock()
	known := len(w.names)
	for _, name := range names {
		w.names[name] = true
	}
	stale := w.last.unlisted != nil && len(w.names) > known
	w.mu.Unlock()

	w.begin.Do(func() {
		w.Refresh(ctx)
		go w.keepFresh(w.session.life)
	})
	if stale || (w.cutShort.Load() && ctx.Err() == nil) {
		w.Refresh(ctx)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.failed
}

// Refresh reads the objects anew. Load reports a failure.
func (w *Watch[T]) Refresh(ctx context.Context) {
	w.reading.Lock()
	defer w.reading.Unlock()
	w.mu.Lock()
	names, since := slices.Sorted(maps.Keys(w.names)), w.changes
	w.mu.Unlock()

	read, err := w.read(ctx, names)
	w.cutShort.Store(err != nil && ctx.Err() != nil)

	w.mu.Lock()
	defer w.mu.Unlock()
	changed := (err == nil) != (w.failed == nil)
	w.failed = err
	if err == nil {
		changed = w.replace(read.objects, read.version, since) || changed
		read.objects = nil
		w.last = read
	}
	if changed {
		w.notify()
	}
}

func (w *Watch[T]) read(ctx context.Context, names []string) (snapshot, error) {
	list, err := w.client.List(ctx, metav1.ListOptions{LabelSelector: w.query.Labels, FieldSelector: w.query.Fields})
	switch {
	case err == nil:
		return snapshot{objects: list.Items, version: list.GetResourceVersion()}, nil
	case apierrors.IsNotFound(err):
		return snapshot{unserved: true}, nil
	case !apierrors.IsForbidden(err) && !apierrors.IsMethodNotSupported(err):
		return snapshot{}, err
	}
	read := snapshot{unlisted: err, denied: map[string]error{}}
	for _, name := range names {
		object, err := w.client.Get(ctx, name, metav1.GetOptions{})
		switch {
		case err == nil:
			read.objects = append(read.objects, *object)
		case apierrors.IsForbidden(err):
			read.denied[name] = err
		case !apierrors.IsNotFound(err):
			return snapshot{}, err
		}
	}
	return read, nil
}

func (w *Watch[T]) keepFresh(ctx context.Context) {
	for {
		pause := time.After(pollInterval)
		w.follow(ctx)
		select {
		case <-ctx.Done():
			return
		case <-pause:
		case <-w.again:
		}
		w.Refresh(ctx)
	}
}

// follow applies changes until the watch ends, for whatever reason: a new read mends them all.
func (w *Watch[T]) follow(ctx context.Context) {
	w.mu.Lock()
	version, failed := w.last.version, w.failed
	w.mu.Unlock()
	if failed != nil || version == "" {
		return
	}
	for object, deleted := range w.session.changes(ctx, w.query, version) {
		w.mu.Lock()
		w.observe(object, deleted)
		w.mu.Unlock()
		w.notify()
	}
}

// Wrote puts the server's answer to a write into the copy, so that no later read is older than it.
func (w *Watch[T]) Wrote(object *unstructured.Unstructured) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.write(object)
	if w.last.unserved {
		select {
		case w.again <- struct{}{}:
		default:
		}
	}
}

// Forget takes an object that we have deleted out of the copy, unless that has a later one.
func (w *Watch[T]) Forget(deleted metav1.Object) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.items[deleted.GetName()].version == deleted.GetResourceVersion() {
		w.remove(deleted.GetName())
	}
}

// Served reports whether the cluster has the resource.
func (w *Watch[T]) Served() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return !w.last.unserved
}

// Get returns an object that Load was asked for, or the zero value. It fails if reading that object is forbidden.
func (w *Watch[T]) Get(name string) (T, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.items[name].value, w.last.denied[name]
}

// List returns all the objects, by name. It fails if listing is forbidden.
func (w *Watch[T]) List() ([]T, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.values(maps.Keys(w.items)), w.last.unlisted
}

// Children returns the objects that the decoder gave this parent, by name.
func (w *Watch[T]) Children(parent Parent) []T {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.values(maps.Keys(w.children[parent]))
}
