package docs

import (
	"strings"
	"testing"
)

// Sluice cannot move an open connection, so the warning is all that users have.
func TestTheManualWarnsOfKeepAliveConnections(t *testing.T) {
	text := pages(t)["docs/traffic.md"]
	for _, want := range []string{"Service router moves new connections only", "keep-alive"} {
		if !strings.Contains(text, want) {
			t.Errorf("docs/traffic.md lacks %q", want)
		}
	}
}
