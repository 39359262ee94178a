package kube

import (
	"context"
	"strings"
	"sync"
	"time"
)

// feedLinger is how long a feed outlives its last reader, so that releases which follow each other do not each list the namespace.
const feedLinger = 10 * time.Second

// feedPool holds the feeds of the controller's sessions.
// The key includes the user, so that a session never gets events that were read with another user's permissions.
type feedPool struct {
	mu      sync.Mutex
	entries map[feedKey]*feedEntry
}

type feedKey struct {
	user  string
	query Query
}

type feedEntry struct {
	readers map[*Session]bool
	// feed is nil until there are two readers. One alone is better off with its own watch, which spares it its neighbours' objects.
	feed *feed
	// idleSince is when the last reader left.
	idleSince time.Time
}

// SubsetWatch is like NewWatch, for a query that selects a few objects of a namespace: by labels, by name or with a Filter.
// In a session that shares watches, its events come from a feed of the whole namespace, or of the objects that have the
// label commonLabel, which the query must then require.
func SubsetWatch[T any](s *Session, q Query, commonLabel string, decode Decoder[T]) *Watch[T] {
	w := NewWatch(s, q, decode)
	onlyByName := q.Fields == "" || (strings.HasPrefix(q.Fields, ByName) && !strings.Contains(q.Fields, ","))
	if s.subsets == nil || q.AllNamespaces || !onlyByName {
		return w
	}
	key := feedKey{s.impersonated, Query{Resource: q.Resource, Namespace: q.Namespace, Labels: commonLabel}}
	w.subscribe = func(ctx context.Context) *subscription {
		if f := s.server.feeds.join(key, s); f != nil {
			return f.subscribe(ctx, q)
		}
		return nil
	}
	return w
}

// join counts a session as a reader until it ends, and returns the feed if there is to be one.
func (p *feedPool) join(key feedKey, s *Session) *feed {
	p.mu.Lock()
	defer p.mu.Unlock()
	entry := p.entries[key]
	if entry == nil {
		entry = &feedEntry{readers: map[*Session]bool{}}
		p.entries[key] = entry
	}
	if !entry.readers[s] {
		entry.readers[s] = true
		context.AfterFunc(s.ctx, func() { p.leave(key, entry, s) })
	}
	if len(entry.readers) > 1 && (entry.feed == nil || entry.feed.needsRestart()) {
		entry.feed = startFeed(context.WithoutCancel(s.ctx), s.Connection, key.query)
	}
	return entry.feed
}

func (p *feedPool) leave(key feedKey, entry *feedEntry, s *Session) {
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(entry.readers, s)
	if len(entry.readers) == 0 {
		entry.idleSince = time.Now()
		time.AfterFunc(feedLinger, func() { p.removeIfIdle(key, entry) })
	}
}

func (p *feedPool) removeIfIdle(key feedKey, entry *feedEntry) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.entries[key] != entry || len(entry.readers) > 0 || time.Since(entry.idleSince) < feedLinger {
		return
	}
	delete(p.entries, key)
	if entry.feed != nil {
		entry.feed.stop()
	}
}
