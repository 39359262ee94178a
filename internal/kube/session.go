package kube

import "context"

// Session ties watches together: they end with it, and a change in any of them wakes its one reader.
type Session struct {
	*Connection

	life    context.Context
	changed chan struct{}
}

// NewSession returns a session that ends with the context.
func NewSession(ctx context.Context, c *Connection) *Session {
	return &Session{Connection: c, life: ctx, changed: make(chan struct{}, 1)}
}

// With returns a session that ends and wakes with this one, on another connection.
func (s *Session) With(c *Connection) *Session {
	return &Session{Connection: c, life: s.life, changed: s.changed}
}

// Changed receives once after any number of changes.
func (s *Session) Changed() <-chan struct{} { return s.changed }

// Notify wakes the reader.
func (s *Session) Notify() {
	select {
	case s.changed <- struct{}{}:
	default:
	}
}
