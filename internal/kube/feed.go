package kube

import (
	"context"
	"errors"
	"strings"
	"sync"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
)

// errFeedEnded makes a Watch list again, because it may have missed changes.
var errFeedEnded = errors.New("the shared watch has ended")

// feed is one watch request whose events go to many Watches of the same user, each of which selects some of the objects.
//
// For example, a thousand applications in one namespace each watch the Deployments that have their own label. One feed watches
// all Deployments that have that label at all, and an event wakes only the application that it concerns.
//
// A feed keeps only the names and labels of the objects. Each Watch has its own cache and fills it with its own list request,
// so the API server checks its permissions, and it never starts from the state of a feed that lags. A feed is never resumed
// after a failure: its Watches list again, and one of them starts a new feed.
type feed struct {
	stop context.CancelFunc
	// listed is closed once the first list has succeeded or failed.
	listed chan struct{}

	mu      sync.Mutex
	objects map[string]labels.Set
	// version is the resourceVersion up to which the events have been passed on.
	version       string
	subscriptions map[*subscription]bool
	ended         bool
	// unsupported is set if the user may not list or watch the objects, or if the resource cannot be watched.
	unsupported bool
}

type feedEvent struct {
	object  *unstructured.Unstructured
	deleted bool
}

// subscription queues a feed's events for one Watch. The Watch applies them once its list has been stored.
type subscription struct {
	feed *feed
	// name is empty unless the Watch selects one object.
	name     string
	selector labels.Selector
	filter   Filter
	// emptyAt is a resourceVersion at which no object was selected. It is empty if there may have been some.
	emptyAt string
	// wake receives a value when the queue has grown or the feed has ended.
	wake chan struct{}
	// queue is guarded by the feed's mutex.
	queue []feedEvent
}

func startFeed(ctx context.Context, c *Connection, q Query) *feed {
	ctx, stop := context.WithCancel(ctx)
	f := &feed{stop: stop, listed: make(chan struct{}), objects: map[string]labels.Set{}, subscriptions: map[*subscription]bool{}}
	go func() {
		defer stop()
		version, err := f.list(ctx, c, q)
		if err != nil || version == "" {
			f.end(err == nil || isNotAllowed(err))
			close(f.listed)
			return
		}
		close(f.listed)
		events := stream{connection: c, query: q, apply: f.dispatch, setError: func(err error) {
			if err != nil {
				stop()
			}
		}}
		log := logr.FromContextOrDiscard(ctx).V(1).WithValues("resource", q.Resource.Resource, "namespace", q.Namespace)
		f.end(isNotAllowed(events.run(ctx, log, version)))
	}()
	return f
}

func (f *feed) list(ctx context.Context, c *Connection, q Query) (version string, err error) {
	result, err := c.listObjects(ctx, q)
	f.mu.Lock()
	defer f.mu.Unlock()
	for i := range result.objects {
		f.objects[result.objects[i].GetName()] = result.objects[i].GetLabels()
	}
	f.version = result.version
	return result.version, err
}

func (f *feed) end(unsupported bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.ended, f.unsupported, f.objects = true, unsupported, nil
	for s := range f.subscriptions {
		s.signal()
	}
}

// needsRestart reports whether the feed has ended, and a new one may do better.
func (f *feed) needsRestart() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.ended && !f.unsupported
}

// dispatch passes an event on. To a Watch that no longer selects the object, it is a deletion, as it would be from the API server.
func (f *feed) dispatch(object *unstructured.Unstructured, deleted bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	name, current := object.GetName(), labels.Set(object.GetLabels())
	previous, existed := f.objects[name]
	f.objects[name], f.version = current, object.GetResourceVersion()
	if deleted {
		delete(f.objects, name)
	}
	var receivers []*subscription
	for s := range f.subscriptions {
		if (s.selects(name, current) || (existed && s.selects(name, previous))) && s.filter.keeps(object) {
			receivers = append(receivers, s)
		}
	}
	for i, s := range receivers {
		event := feedEvent{object: object, deleted: deleted || !s.selects(name, current)}
		// A Decoder may change or keep its argument.
		if i < len(receivers)-1 {
			event.object = object.DeepCopy()
		}
		s.queue = append(s.queue, event)
		s.signal()
	}
}

// subscribe returns a subscription to all later events of the objects that a query selects, or nil if the feed cannot give one.
func (f *feed) subscribe(ctx context.Context, q Query) *subscription {
	selector, err := labels.Parse(q.Labels)
	if err != nil {
		return nil
	}
	select {
	case <-f.listed:
	case <-ctx.Done():
		return nil
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.ended {
		return nil
	}
	s := &subscription{
		feed: f, name: strings.TrimPrefix(q.Fields, ByName), selector: selector, filter: q.Filter, emptyAt: f.version,
		wake: make(chan struct{}, 1),
	}
	for name, objectLabels := range f.objects {
		if s.selects(name, objectLabels) {
			s.emptyAt = ""
			break
		}
	}
	f.subscriptions[s] = true
	return s
}

func (s *subscription) selects(name string, objectLabels labels.Set) bool {
	return (s.name == "" || s.name == name) && s.selector.Matches(objectLabels)
}

func (s *subscription) signal() {
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

// run applies the events until the context or the feed ends.
func (s *subscription) run(ctx context.Context, apply func(object *unstructured.Unstructured, deleted bool)) error {
	for {
		s.feed.mu.Lock()
		events, ended := s.queue, s.feed.ended
		s.queue = nil
		s.feed.mu.Unlock()
		for _, event := range events {
			apply(event.object, event.deleted)
		}
		if ended {
			return errFeedEnded
		}
		select {
		case <-s.wake:
		case <-ctx.Done():
			return nil
		}
	}
}

// cancel ends the subscription. It does nothing for nil.
func (s *subscription) cancel() {
	if s == nil {
		return
	}
	s.feed.mu.Lock()
	defer s.feed.mu.Unlock()
	delete(s.feed.subscriptions, s)
}
