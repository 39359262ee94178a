package kube

import (
	"context"
	"maps"
	"reflect"
	"slices"
	"sync"
)

// pool holds the watches that the sessions of a controller share. Those of two users are never one.
type pool struct {
	mu     sync.Mutex
	shares map[shareKey]*share
}

type shareKey struct {
	user string
	Query
	value reflect.Type
}

// share is one watch, which lasts for as long as any of its readers.
type share struct {
	// watch is a *Watch, of the type in its key.
	watch   any
	readers map[*Session]bool
	end     context.CancelFunc
}

// SharedWatch is NewWatch for a query that many applications of a namespace have in common, such as its Events.
// On a connection from As, all sessions of that user get the same watch. A type must have one decoder.
func SharedWatch[T any](s *Session, q Query, decode Decoder[T]) *Watch[T] {
	if s.actsAs == "" {
		return NewWatch(s, q, decode)
	}
	p, key := s.pool, shareKey{s.actsAs, q, reflect.TypeFor[T]()}
	p.mu.Lock()
	defer p.mu.Unlock()
	shared := p.shares[key]
	if shared == nil {
		life, end := context.WithCancel(context.Background())
		watch := NewWatch(NewSession(life, s.Connection), q, decode)
		shared = &share{watch: watch, readers: map[*Session]bool{}, end: end}
		watch.notify, p.shares[key] = func() { p.wake(shared) }, shared
	}
	if !shared.readers[s] {
		shared.readers[s] = true
		context.AfterFunc(s.life, func() { p.leave(key, s) })
	}
	watch, _ := shared.watch.(*Watch[T])
	return watch
}

func (p *pool) wake(shared *share) {
	p.mu.Lock()
	readers := slices.Collect(maps.Keys(shared.readers))
	p.mu.Unlock()
	for _, reader := range readers {
		reader.Notify()
	}
}

func (p *pool) leave(key shareKey, reader *Session) {
	p.mu.Lock()
	defer p.mu.Unlock()
	shared := p.shares[key]
	delete(shared.readers, reader)
	if len(shared.readers) == 0 {
		shared.end()
		delete(p.shares, key)
	}
}
