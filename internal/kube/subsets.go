package kube

import (
	"context"
	"slices"
	"sync"
)

// subsets holds the SubsetWatches that a session has started.
type subsets struct {
	mu sync.Mutex
	// refreshers holds the Refresh method of each watch, and unlisted that of each watch which has skipped its first list.
	refreshers, unlisted []func(context.Context)
	mustList             bool
}

// add registers a watch that is starting, and reports whether it may skip its first list.
func (s *subsets) add(refresh func(context.Context), seemsEmpty bool) (skipList bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.refreshers = append(s.refreshers, refresh)
	skipList = seemsEmpty && !s.mustList
	if skipList {
		s.unlisted = append(s.unlisted, refresh)
	}
	return skipList
}

// RequireLists makes every SubsetWatch of the session begin with a list, including those that have started without one.
// It reports whether there were any of those.
//
// Until it is called, a watch skips that list if its feed has no object for it. But a feed may lag, so that is only
// safe while no other process can just have created such an object, as in the first release of an application.
func (s *Session) RequireLists(ctx context.Context) bool {
	if s.subsets == nil {
		return false
	}
	s.subsets.mu.Lock()
	unlisted := s.subsets.unlisted
	s.subsets.unlisted, s.subsets.mustList = nil, true
	s.subsets.mu.Unlock()
	refreshAll(ctx, unlisted)
	return len(unlisted) > 0
}

// RefreshSubsets refreshes every SubsetWatch of a session that shares watches, and then does as RequireLists.
func (s *Session) RefreshSubsets(ctx context.Context) {
	if s.subsets == nil {
		return
	}
	s.subsets.mu.Lock()
	all := slices.Clone(s.subsets.refreshers)
	s.subsets.unlisted, s.subsets.mustList = nil, true
	s.subsets.mu.Unlock()
	refreshAll(ctx, all)
}

func refreshAll(ctx context.Context, refreshers []func(context.Context)) {
	var running sync.WaitGroup
	for _, refresh := range refreshers {
		running.Go(func() { refresh(ctx) })
	}
	running.Wait()
}
