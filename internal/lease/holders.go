package lease

import (
	"cmp"
	"context"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"sluice.dev/sluice/internal/kube"
)

// Holders tells which of many applications a process is driving, with a single watch.
type Holders struct {
	clock *kube.Clock
	watch *kube.Watch[*coordinationv1.Lease]
}

// NewHolders returns the Holders of a namespace, or of all namespaces if namespace is empty. It sends no request.
func NewHolders(session *kube.Session, namespace string) Holders {
	query := kube.Query{
		Resource: leases, Namespace: namespace, AllNamespaces: namespace == "", OftenDenied: true,
		// Every node renews a Lease there.
		Fields: "metadata.namespace!=" + corev1.NamespaceNodeLease,
	}
	return Holders{clock: session.Clock, watch: kube.NewWatch(session, query, kube.Typed[coordinationv1.Lease])}
}

// IsHeld reports whether a process holds an application's Lease. It returns an error if the Leases cannot be listed.
func (h Holders) IsHeld(ctx context.Context, app types.NamespacedName) (bool, error) {
	if err := cmp.Or(h.watch.Load(ctx), h.watch.ListDenied()); err != nil {
		return false, err
	}
	current, err := h.watch.Get(h.watch.KeyOf(app.Namespace, namePrefix+app.Name))
	holder, _ := holderOf(current, h.clock.Now())
	return holder != "", err
}
