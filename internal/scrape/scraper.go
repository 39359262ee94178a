// Package scrape reads the metrics of the pods that an analysis step compares: from the pods themselves, or from Prometheus.
//
// Pods are reached through port-forwards, also by the controller. So a scrape needs the same permission everywhere, and
// neither a NetworkPolicy nor a service mesh's mutual TLS blocks it.
package scrape

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"sluice.dev/sluice/internal/analysis"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/kube"
	"sluice.dev/sluice/internal/program"
)

// The limits of one round of scrapes.
const (
	// maxListedPods limits the pods of one version whose restarts are counted, and maxScrapedPods those whose metrics are read.
	maxListedPods  = 500
	maxScrapedPods = 20
	maxConcurrent  = 8
	roundTimeout   = 30 * time.Second
)

// Scraper scrapes the pods of one attempt of an analysis step. It keeps its connections, and the pods' last counters, from
// one round to the next.
type Scraper struct {
	session *kube.Session
	work    *program.AnalysisWork
	reader  analysis.Reader
	// prometheus is nil if the pods themselves are scraped.
	prometheus PrometheusClient

	// lifetime ends when the Scraper is closed. That closes its connections.
	lifetime context.Context
	close    context.CancelFunc

	// mu is held for a whole round, because a round that was cancelled may still be running when the next starts.
	mu      sync.Mutex
	tracker *analysis.Tracker
	clients map[types.UID]*podClient
}

// New returns a Scraper that counts the restarts after the given time. It works until it is closed, or the context ends.
func New(ctx context.Context, session *kube.Session, work *program.AnalysisWork, since time.Time, p PrometheusClient) (*Scraper, error) {
	reader, err := analysis.NewReader(work.Settings)
	if err != nil {
		return nil, err
	}
	s := &Scraper{
		session: session, work: work, reader: reader, prometheus: p,
		tracker: analysis.NewTracker(since), clients: map[types.UID]*podClient{},
	}
	s.lifetime, s.close = context.WithCancel(ctx)
	return s, nil
}

// Close closes the Scraper's connections.
func (s *Scraper) Close() { s.close() }

// Closed reports whether the Scraper has been closed, or its context has ended.
func (s *Scraper) Closed() bool { return s.lifetime.Err() != nil }

// Scrape reads the pods once, and returns what has happened since the last time. Failures are part of the result.
func (s *Scraper) Scrape(ctx context.Context) analysis.Interval {
	s.mu.Lock()
	defer s.mu.Unlock()
	ctx, cancel := context.WithTimeoutCause(ctx, roundTimeout, fmt.Errorf("scraping all pods took more than %s", roundTimeout))
	defer cancel()
	round := &round{Scraper: s, scraped: map[types.UID]bool{}}
	round.group.SetLimit(maxConcurrent)
	scrapes := make([]analysis.Scrape, len(s.work.Workloads))
	for i, w := range s.work.Workloads {
		scrapes[i].Workload = w.Workload.String()
		candidate, current, err := s.listPods(ctx, w.Comparison)
		if err != nil {
			scrapes[i].Problem = "cannot list the pods: " + err.Error()
			continue
		}
		scrapes[i].Candidate, scrapes[i].Current = round.start(ctx, w, candidate, true), round.start(ctx, w, current, false)
	}
	_ = round.group.Wait() // Each pod records its own error.
	maps.DeleteFunc(s.clients, func(uid types.UID, client *podClient) bool {
		if !round.scraped[uid] {
			client.close()
		}
		return !round.scraped[uid]
	})
	return s.tracker.Next(scrapes, s.session.Clock.Now())
}

// listPods returns the running pods of both versions, each in the order of their names.
func (s *Scraper) listPods(ctx context.Context, c program.Comparison) (candidate, current []corev1.Pod, err error) {
	if c.ByRevision {
		resource := appsv1.SchemeGroupVersion.WithResource(strings.ToLower(c.Workload.Kind) + "s")
		live, err := s.session.Dynamic.Resource(resource).Namespace(c.Workload.Namespace).Get(ctx, c.Workload.Name, metav1.GetOptions{})
		if err != nil {
			return nil, nil, err
		}
		c = c.ForLive(bundle.Object{Unstructured: live})
	}
	list := func(selector string) ([]corev1.Pod, error) {
		options := metav1.ListOptions{LabelSelector: selector, FieldSelector: "status.phase=Running", Limit: maxListedPods}
		pods, err := s.session.Core.Pods(c.Workload.Namespace).List(ctx, options)
		if err != nil {
			return nil, err
		}
		slices.SortFunc(pods.Items, func(a, b corev1.Pod) int { return strings.Compare(a.Name, b.Name) })
		return slices.DeleteFunc(pods.Items, func(pod corev1.Pod) bool {
			// The pod of a hook has the labels of the workload that it was made from.
			owner := metav1.GetControllerOf(&pod)
			return pod.DeletionTimestamp != nil || (owner != nil && owner.Kind == bundle.Job.Kind)
		}), nil
	}
	if candidate, err = list(c.Candidate); err != nil {
		return nil, nil, err
	}
	current, err = list(c.Current)
	return candidate, current, err
}

// round is one call of Scrape.
type round struct {
	*Scraper
	group   errgroup.Group
	scraped map[types.UID]bool
}

// start starts to scrape the pods of one version. The result is complete once the round's group is done.
func (r *round) start(ctx context.Context, w program.AnalyzedWorkload, pods []corev1.Pod, isCandidate bool) []analysis.Pod {
	results := make([]analysis.Pod, len(pods))
	for i := range pods {
		pod, result := &pods[i], &results[i]
		*result = analysis.Pod{Name: pod.Name, UID: pod.UID, Containers: containersOf(pod)}
		result.ProbesPerSecond = probesPerSecond(pod) + 1/r.work.Every.Seconds()
		if i >= maxScrapedPods {
			continue
		}
		read := r.readerFor(pod, w)
		r.group.Go(func() error {
			counters, err := read(ctx)
			switch {
			case err == nil:
				result.Counters = &counters
			case isCandidate || kube.IsPodReady(pod):
				// An old pod that has long been broken must not keep a fix from passing.
				result.Problem = err.Error()
			}
			return nil
		})
	}
	return results
}

// readerFor returns the function that reads a pod's counters.
func (r *round) readerFor(pod *corev1.Pod, w program.AnalyzedWorkload) func(context.Context) (analysis.Counters, error) {
	endpoints := endpointsOf(pod, r.work.Port, r.work.Path, w.ServicePorts)
	ignoredPaths := probePaths(pod, endpoints)
	count := func(series []analysis.Series) analysis.Counters { return r.reader.Read(series, ignoredPaths) }
	if r.prometheus != nil {
		return func(ctx context.Context) (analysis.Counters, error) {
			series, err := queryPod(ctx, r.prometheus, r.reader, pod)
			return count(series), err
		}
	}
	if r.clients[pod.UID] == nil {
		r.clients[pod.UID] = newPodClient(r.lifetime, r.session, pod, r.reader.Wants)
	}
	r.scraped[pod.UID] = true
	client := r.clients[pod.UID]
	return func(ctx context.Context) (analysis.Counters, error) { return client.read(ctx, endpoints, count) }
}
