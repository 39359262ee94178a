package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/kube"
	"sluice.dev/sluice/internal/lease"
	"sluice.dev/sluice/internal/problem"
)

// Clusters opens the engines of a pipeline's targets, once it has made sure that each is in the right cluster.
// It is safe for concurrent use.
type Clusters struct {
	application string
	config      Config
	// identities caches the v1alpha1.ClusterID of each *kube.Connection, once its UID or its CA has been read.
	identities sync.Map
}

// NewClusters returns the Clusters of the pipeline with the given name. It sends no request.
func NewClusters(name string, config Config) *Clusters {
	return &Clusters{application: name, config: config}
}

// Open returns the engine of a target's Application, and the identity of its cluster. The engine's watches run until the context ends.
// If the address has an identity and the cluster's is another, the error is a problem.List.
func (c *Clusters) Open(ctx context.Context, address v1alpha1.TargetAddress) (*engine.Engine, v1alpha1.ClusterID, error) {
	connection, id, err := c.connect(ctx, address)
	if err != nil {
		return nil, id, err
	}
	return engine.New(ctx, connection, keyIn(address, c.application), c.config.Target), id, nil
}

// Reach returns the connection to a target's cluster, for an interactive request. It checks the cluster as Open does, and gives up
// after probeTimeout. Its errors are worded for users.
func (c *Clusters) Reach(ctx context.Context, address v1alpha1.TargetAddress) (*kube.Connection, v1alpha1.ClusterID, error) {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	connection, id, err := c.connect(ctx, address)
	if err != nil && !problem.Is(err) {
		err = errors.New(whyUnreadable(cmp.Or(ctx.Err(), err)))
	}
	return connection, id, err
}

func (c *Clusters) connect(ctx context.Context, address v1alpha1.TargetAddress) (*kube.Connection, v1alpha1.ClusterID, error) {
	connection, err := c.config.Connect(ctx, address)
	if err != nil {
		return nil, v1alpha1.ClusterID{}, err
	}
	id, err := c.identify(ctx, connection, address.Namespace)
	if err != nil {
		return nil, id, err
	}
	if address.Cluster != (v1alpha1.ClusterID{}) && !SameCluster(address.Cluster, id) {
		via := "the context " + address.Context
		if c.config.Unattended {
			via = "its kubeconfig"
		}
		return nil, id, problem.New(fmt.Sprintf("%s leads to another cluster than the one that the target %s was released to", via, address.Name),
			"Correct the kubeconfig. If the target has moved to a new cluster, give it a new name in spec.targets.")
	}
	return connection, id, nil
}

// With calls use with the engine of a target, and then stops that engine's watches.
func (c *Clusters) With(ctx context.Context, address v1alpha1.TargetAddress, use func(*engine.Engine, v1alpha1.ClusterID) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	e, id, err := c.Open(ctx, address)
	if err != nil {
		return err
	}
	return engine.Recovering(func() error { return use(e, id) })
}

// maxConcurrentTargets limits the engines that Each has open, and with that the memory that it takes.
const maxConcurrentTargets = 10

// Each is With for many targets, several at a time. It returns the error of each, in the same order.
func (c *Clusters) Each(
	ctx context.Context, addresses []v1alpha1.TargetAddress, use func(i int, e *engine.Engine, id v1alpha1.ClusterID) error,
) []error {
	errs := make([]error, len(addresses))
	var group errgroup.Group
	group.SetLimit(maxConcurrentTargets)
	for i, address := range addresses {
		group.Go(func() error {
			errs[i] = c.With(ctx, address, func(e *engine.Engine, id v1alpha1.ClusterID) error { return use(i, e, id) })
			return nil
		})
	}
	_ = group.Wait() // The errors are in errs.
	return errs
}

// identify reads as much of a cluster's identity as the caller may. A user who is confined to one namespace cannot read kube-system.
func (c *Clusters) identify(ctx context.Context, connection *kube.Connection, namespace string) (v1alpha1.ClusterID, error) {
	if known, ok := c.identities.Load(connection); ok {
		id, _ := known.(v1alpha1.ClusterID)
		return id, nil
	}
	hidden := func(err error) bool { return apierrors.IsForbidden(err) || apierrors.IsNotFound(err) }
	id := v1alpha1.ClusterID{Server: bundle.Sum(connection.Host)}
	namespaces := connection.Metadata.Resource(corev1.SchemeGroupVersion.WithResource("namespaces"))
	if system, err := namespaces.Get(ctx, metav1.NamespaceSystem, metav1.GetOptions{}); err == nil {
		id.UID, namespace = system.UID, metav1.NamespaceSystem
	} else if !hidden(err) {
		return id, err
	}
	if root, err := connection.Core.ConfigMaps(namespace).Get(ctx, "kube-root-ca.crt", metav1.GetOptions{}); err == nil {
		id.CA = bundle.Sum(root.Data["ca.crt"])
	} else if !hidden(err) {
		return id, err
	}
	if id.UID != "" || id.CA != "" {
		c.identities.Store(connection, id)
	}
	return id, nil
}

// SameCluster compares two identities by the most reliable field that both have.
func SameCluster(a, b v1alpha1.ClusterID) bool {
	switch {
	case a.UID != "" && b.UID != "":
		return a.UID == b.UID
	case a.CA != "" && b.CA != "":
		return a.CA == b.CA
	}
	return a.Server == b.Server
}

// IsUnreachable reports whether an error means that a cluster cannot be used just now, as opposed to refusing what it was asked.
func IsUnreachable(err error) bool {
	return !problem.Is(err) && (kube.IsTransient(err) || kube.IsAmbiguousError(err) || errors.Is(err, lease.ErrLost))
}
