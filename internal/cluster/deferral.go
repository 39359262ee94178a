package cluster

import (
	"net/http"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/graph"
	"sluice.dev/sluice/internal/report"
)

// explained reports whether a refusal may be due to a prerequisite that the
// release is about to create or change. The object is then validated by being applied, in its turn.
func (c *Cluster) explained(status metav1.Status, at place, p Proposal, needs []graph.Need, trials []trial) bool {
	if namespace := missingNamespace(status); namespace != "" {
		bundled := bundle.Ref{Kind: bundle.Namespace.Kind, Name: namespace}
		return (p.NewHome && bundled == c.Home()) || slices.ContainsFunc(needs, func(n graph.Need) bool { return trials[n.Node].Ref == bundled })
	}
	if missingRight.MatchString(status.Message) {
		return false
	}
	// A webhook that is down must not block the release that mends it.
	unanswered := strings.Contains(status.Message, "failed calling webhook")
	return slices.ContainsFunc(needs, func(need graph.Need) bool {
		prerequisite := trials[need.Node]
		changes := prerequisite.Verb != report.Unchanged
		switch prerequisite.Kind {
		case "MutatingWebhookConfiguration":
			return unanswered || (changes && !againstSchema(status) && !strings.Contains(status.Message, "immutable"))
		case "ValidatingWebhookConfiguration":
			return unanswered || (changes && strings.Contains(status.Message, "admission webhook"))
		case bundle.CRD.Kind:
			return changes && prerequisite.Name == at.resource.GroupResource().String()
		}
		return changes && (status.Code == http.StatusForbidden || status.Code == http.StatusNotFound)
	})
}
