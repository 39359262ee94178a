// Package steps tests hooks, gates, calls, phases and flows on the real node.
package steps
