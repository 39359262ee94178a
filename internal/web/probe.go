package web

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/kube"
)

// A page says that the cluster hangs within probeInterval, probePatience and two heartbeats, which add up to under 10 seconds.
const (
	probeInterval = 2 * time.Second
	// probePatience is how long a probe may take before it counts as a failure, and probeTimeout before it is sent again.
	probePatience = 4500 * time.Millisecond
	probeTimeout  = 10 * time.Second
)

var errClusterHangs = httpError{http.StatusBadGateway, "the cluster is not answering", "Check its API server, and your network or VPN."}

// clusterProbe finds out whether the cluster still answers, and accepts the user's credentials. All open pages share it.
//
// Watches cannot tell. A watch on an API server that hangs is just quiet, and one that is open outlives the credentials that opened it.
type clusterProbe struct {
	send func() error

	mu                sync.Mutex
	started, finished time.Time
	err               error
}

func newClusterProbe(ctx context.Context, connection *kube.Connection, namespace string) *clusterProbe {
	applications := connection.Metadata.Resource(v1alpha1.GroupVersion.WithResource("applications")).Namespace(namespace)
	return &clusterProbe{send: func() error {
		ctx, cancel := context.WithTimeout(ctx, probeTimeout)
		defer cancel()
		switch _, err := applications.List(ctx, metav1.ListOptions{Limit: 1}); {
		case apierrors.IsForbidden(err) || apierrors.IsNotFound(err):
			return nil // The cluster has answered, and knows the user.
		case errors.Is(err, context.DeadlineExceeded):
			return errClusterHangs
		default:
			return err
		}
	}}
}

// check returns what is wrong with the cluster, if anything. It never blocks, and starts the next probe if one is due.
func (p *clusterProbe) check() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.started.After(p.finished) {
		if p.err == nil && time.Since(p.started) > probePatience {
			return errClusterHangs
		}
		return p.err
	}
	if time.Since(p.finished) > probeTimeout {
		p.err = nil // No page has been open since.
	}
	if time.Since(p.finished) >= probeInterval {
		p.started = time.Now()
		go p.probe()
	}
	return p.err
}

func (p *clusterProbe) probe() {
	err := p.send()
	p.mu.Lock()
	defer p.mu.Unlock()
	p.finished, p.err = time.Now(), err
}
