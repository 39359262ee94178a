package bench

import (
	"context"
	"fmt"
	"net/http"
	"path/filepath"
	"sync/atomic"
	"testing"

	"golang.org/x/sync/errgroup"
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/dynamic"
	appsclient "k8s.io/client-go/kubernetes/typed/apps/v1"
	"k8s.io/client-go/tools/cache"
	watchtools "k8s.io/client-go/tools/watch"
	"sigs.k8s.io/yaml"

	"sluice.dev/sluice/test/harness"
)

// BenchmarkLargeApplication reports the time, CPU, memory and requests of each stage. One object in four is a Deployment with a pod.
// It also runs the same stages without Sluice, on a cluster of their own, to show how much of the time the cluster needs anyway.
func BenchmarkLargeApplication(b *testing.B) {
	for _, objects := range []int{200, 2000} {
		b.Run(fmt.Sprintf("%d/sluice", objects), func(b *testing.B) { runStages(b, objects, deployWithSluice) })
		b.Run(fmt.Sprintf("%d/apply", objects), func(b *testing.B) { runStages(b, objects, applyAndWait) })
	}
}

// releaseFunc releases manifests, and returns when they are ready. It reports its measurements to record.
type releaseFunc func(s *harness.Space, documents []string, record func(metric string, sample float64))

func runStages(b *testing.B, objects int, release releaseFunc) {
	results := samples{}
	for b.Loop() {
		var requests atomic.Int64
		direct := harness.Private(b)
		s := direct.ThroughProxy(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
			requests.Add(1)
			server.ServeHTTP(w, r)
		})
		for _, stage := range stages {
			var documents []string
			for i := range objects / 4 {
				name := fmt.Sprintf("service-%d", i)
				documents = append(append(documents, harness.Secret(name, "hello")), service(name, stage.image, 1)...)
			}
			record := func(metric string, sample float64) { results.add(stage.name+"-"+metric, sample) }
			before := clusterCPU(direct)
			release(s, documents, record)
			for program, cpuSeconds := range clusterCPU(direct) {
				record(program+"-cpu-s", cpuSeconds-before[program])
			}
			record("requests/object", float64(requests.Swap(0))/float64(objects))
		}
	}
	results.reportMedians(b)
}

func deployWithSluice(s *harness.Space, documents []string, record func(string, float64)) {
	s.Write("app.yaml", documents...)
	record("s", seconds(func() {
		deploy := s.Start("deploy", "bench", "-f", "app.yaml")
		cost := lastUsageOf(deploy)
		deploy.Wait().Exits(0)
		record("cpu-s", cost.cpuSeconds)
		record("MiB", cost.peakMiB)
	}))
}

// applyAndWait sends a server-side apply for each object, 16 at a time as Sluice does, and watches the Deployments until they
// have rolled out. Starting a process and parsing the manifests are not part of its time.
func applyAndWait(s *harness.Space, documents []string, record func(string, float64)) {
	ctx, cancel := context.WithTimeout(s.TB.Context(), harness.Timeout)
	defer cancel()
	proxied := s.For(s.TB)
	proxied.Kubeconfig = filepath.Join(s.Dir, s.Kubeconfig)
	client, apps := dynamic.NewForConfigOrDie(proxied.Config()), appsclient.NewForConfigOrDie(proxied.Config())
	objects, pending := make([]unstructured.Unstructured, len(documents)), sets.New[string]()
	for i, document := range documents {
		check(s, yaml.Unmarshal([]byte(document), &objects[i]))
		if objects[i].GetKind() == "Deployment" {
			pending.Insert(objects[i].GetName())
		}
	}
	record("s", seconds(func() {
		var applies errgroup.Group
		applies.SetLimit(16)
		for _, object := range objects {
			resource, _ := meta.UnsafeGuessKindToResource(object.GroupVersionKind())
			applies.Go(func() error {
				_, err := client.Resource(resource).Namespace(s.Namespace).
					Apply(ctx, object.GetName(), &object, metav1.ApplyOptions{FieldManager: "bench"})
				return err
			})
		}
		check(s, applies.Wait())
		deployments := cache.NewListWatchFromClient(apps.RESTClient(), "deployments", s.Namespace, fields.Everything())
		_, err := watchtools.UntilWithSync(ctx, deployments, &appsv1.Deployment{}, nil, func(event watch.Event) (bool, error) {
			if deployment, ok := event.Object.(*appsv1.Deployment); ok && hasRolledOut(deployment) {
				pending.Delete(deployment.Name)
			}
			return len(pending) == 0, nil
		})
		check(s, err)
	}))
}

func hasRolledOut(d *appsv1.Deployment) bool {
	status, wanted := d.Status, *d.Spec.Replicas
	return status.ObservedGeneration == d.Generation &&
		status.UpdatedReplicas == wanted && status.Replicas == wanted && status.AvailableReplicas == wanted
}

func check(s *harness.Space, err error) {
	s.TB.Helper()
	if err != nil {
		s.TB.Fatal(err)
	}
}

// BenchmarkChain reports how much longer 20 objects take if each depends on the one before.
// A ConfigMap is ready once it is written. A Deployment without pods must be seen by its controller first.
func BenchmarkChain(b *testing.B) {
	const length = 20
	kinds := map[string]func(name, metadata string) string{
		"configmap": func(name, metadata string) string {
			return fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {%s name: %s}}", metadata, name)
		},
		"deployment": func(name, metadata string) string {
			return harness.Workload{Name: name, Metadata: metadata, Spec: "replicas: 0,"}.Deployment()
		},
	}
	results := samples{}
	for b.Loop() {
		for kind, manifest := range kinds {
			deploy := func(chained bool) float64 {
				s := harness.Simulated(b)
				documents := []string{manifest("link-0", "")}
				for i := 1; i < length; i++ {
					metadata := ""
					if chained {
						metadata = fmt.Sprintf("annotations: {sluice.dev/depends-on: %s/link-%d},", kind, i-1)
					}
					documents = append(documents, manifest(fmt.Sprint("link-", i), metadata))
				}
				s.Write("app.yaml", documents...)
				return seconds(func() { s.Sluice("deploy", "bench", "-f", "app.yaml").Exits(0) })
			}
			results.add(kind+"-ms/link", 1000*(deploy(true)-deploy(false))/(length-1))
		}
	}
	results.reportMedians(b)
}
