package chaos

import (
	"fmt"
	"strings"
	"sync"

	"sluice.dev/sluice/api/v1alpha1"
)

// effect is something that a move or a fault has really brought about.
type effect string

const (
	deployed       effect = "deploy"
	approved       effect = "approve"
	rejected       effect = "reject"
	promoted       effect = "promote"
	aborted        effect = "abort"
	rolledBack     effect = "rollback"
	restarted      effect = "restart"
	repinned       effect = "pin"
	deleted        effect = "delete"
	crashed        effect = "crash"
	actedOnStale   effect = "write while an event is held back"
	conflicted     effect = "conflict"
	podsNeverStart effect = "pod that never starts"
	podsBreak      effect = "pod that breaks"
	squatted       effect = "object taken by a stranger"
)

var everyEffect = []effect{
	deployed, approved, rejected, promoted, aborted, rolledBack, restarted, repinned, deleted, crashed, actedOnStale, conflicted, podsNeverStart, podsBreak, squatted,
}

// effectOf reads a write that the server has accepted. It is "" for most.
func effectOf(w world, verb string, c change, object []byte) effect {
	switch c.method + " " + c.resource + c.subresource {
	case "POST releases":
		switch spec := decode[v1alpha1.Release](w, object).Spec; {
		case spec.Rollback != nil:
			return rolledBack
		case spec.Restart != nil:
			return restarted
		}
		return deployed
	case "POST signals":
		return effect(verb)
	case "POST runs":
		return repinned
	case "PATCH releases":
		return aborted
	case "DELETE applications":
		return deleted
	case "PUT releases":
		if verb == "promote" {
			return promoted
		}
	}
	return ""
}

type tally struct {
	mu     sync.Mutex
	counts map[effect]int
}

func (t *tally) add(e effect) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.counts[e]++
}

func (t *tally) summary() (text string, missing []effect) {
	t.mu.Lock()
	defer t.mu.Unlock()
	var parts []string
	for _, e := range everyEffect {
		if parts = append(parts, fmt.Sprintf("%s: %d", e, t.counts[e])); t.counts[e] == 0 {
			missing = append(missing, e)
		}
	}
	return strings.Join(parts, ", "), missing
}
