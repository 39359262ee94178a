package chaos

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/test/harness"
)

const canaryWeight = 50

// move is something that a user or a stranger does. Its weights say how likely it is at rest, and with a release under way.
type move struct {
	atRest, underWay int
	make             func(*sequence)
}

func command(args ...string) func(*sequence) { return func(q *sequence) { q.inWeather(args...) } }

// Moves that will be refused have some weight too.
var moves = []move{
	{20, 5, func(q *sequence) { q.nextEdition(); q.inWeather("deploy") }},
	{8, 2, func(q *sequence) { q.nextEdition(); q.inWeather("deploy", "--until=half") }},
	{6, 2, (*sequence).deployFailing},
	{2, 3, command("deploy")},
	{1, 20, command("approve", "shop")},
	{0, 5, command("reject", "shop")},
	{0, 6, command("promote", "shop")},
	{0, 3, command("promote", "shop", "--full")},
	{1, 4, command("abort", "shop")},
	{6, 2, command("rollback", "shop")},
	{2, 2, func(q *sequence) { q.inWeather("rollback", "shop", fmt.Sprint("--to=", q.someRelease())) }},
	{6, 1, command("restart", "shop")},
	{10, 1, (*sequence).pin},
	{2, 2, command("delete", "shop")},
	{1, 3, command("resume", "shop")},
	{0, 4, (*sequence).breakCanary},
	{2, 2, (*sequence).squat},
}

func (q *sequence) makeMove() {
	var likely []move
	underWay := q.driven() != nil
	for _, m := range moves {
		if underWay {
			likely = append(likely, slices.Repeat([]move{m}, m.underWay)...)
		} else {
			likely = append(likely, slices.Repeat([]move{m}, m.atRest)...)
		}
	}
	switch {
	case q.application() == nil:
		moves[0].make(q)
	case q.deleting() && q.dice.IntN(3) > 0:
		q.inWeather("delete", "shop")
	default:
		pick(q, likely...).make(q)
	}
}

func pick[T any](q *sequence, from ...T) T { return from[q.dice.IntN(len(from))] }

func (q *sequence) edition() string { return fmt.Sprint("v", q.editions) }

// nextEdition writes new files. No pod reads the ledger, so it changes only after the gate.
func (q *sequence) nextEdition() {
	q.editions++
	router, edition := "Service", q.edition()
	if q.mesh {
		router = "Istio"
	}
	q.Write("sluice.yaml", harness.Application("shop", "patience: 1s", "traffic: {drain: 0s, router: "+router+"}", "hooks:",
		`  pre: [{name: migrate, when: "!release.first", run: {from: deployment/web, args: [migrate]}}]`,
		`  post: [{name: announce, when: "!release.first", run: {from: deployment/web, args: [announce]}}]`,
		fmt.Sprintf(`steps: [{name: half, traffic: {weight: %d}}, {name: qa, when: "!release.first", gate: {}}]`, canaryWeight)))
	web := harness.Workload{Name: "web", Spec: "replicas: 2,", Pod: "schedulerName: chaos,", Container: "args: [" + edition + "],"}
	q.Write("k8s/app.yaml", web.Deployment(), harness.Service("web"), harness.ConfigMap("ledger", edition), harness.ConfigMap("only-in-"+edition, edition))
	q.note("write " + edition)
}

// failure returns a reason that fails a release at once, or after its patience.
func (q *sequence) failure() string { return pick(q, "InvalidImageName", "ImagePullBackOff") }

func (q *sequence) deployFailing() {
	q.nextEdition()
	reason := q.failure()
	q.node.failing.Store(q.edition(), reason)
	q.note("its pods will fail with " + reason)
	q.inWeather("deploy")
}

// breakCanary spares what has got past the gate: with that broken, there may be nothing ready to go back to.
func (q *sequence) breakCanary() {
	if reason := q.failure(); !q.audit.admitted[q.edition()] {
		q.note("the pods of " + q.edition() + " fail with " + reason)
		q.node.breakEdition(q.edition(), reason)
	}
}

// someRelease returns one that has completed, if there is one.
func (q *sequence) someRelease() int32 {
	numbers := []int32{}
	for _, release := range q.history() {
		if release.Status.Phase == v1alpha1.PhaseComplete {
			numbers = append(numbers, release.Spec.Number)
		}
	}
	if len(numbers) == 0 {
		return 1
	}
	return pick(q, numbers...)
}

func (q *sequence) pin() {
	if pins := q.application().Spec.Traffic.Pins; len(pins) > 0 && q.dice.IntN(2) == 0 {
		q.inWeather("traffic", "shop", fmt.Sprint("--unpin=", pins[0].Release))
		return
	}
	q.inWeather("traffic", "shop", fmt.Sprintf("--pin=%d=%d", q.someRelease(), pick(q, 10, 20)))
}

// squat puts a stranger's object in the place of one that a prune, a restore or a deletion will come for.
func (q *sequence) squat() {
	for _, own := range list[corev1.ConfigMap](q.world, configMaps) {
		if strings.HasPrefix(own.Name, "only-in-v") && own.Labels[v1alpha1.ApplicationLabel] != "" {
			q.note("a stranger replaces configmap/" + own.Name)
			q.must(q.client(configMaps).Delete(q.TB.Context(), own.Name, metav1.DeleteOptions{}))
			// With the label it shows in Sluice's watches, and without it does not.
			marks := []string{"labels: {sluice.dev/application: shop}, annotations: {sluice.dev/owner: elsewhere/shop},", ""}[q.editions%2]
			q.plant(configMaps, fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {%s name: %s}}", marks, own.Name))
			q.effects.add(squatted)
			return
		}
	}
}

// plantLookalikes makes objects whose names and labels could be taken for the application's.
func (q *sequence) plantLookalikes() {
	q.plant(services, harness.Service("web-admin"))
	q.plant(configMaps, `{apiVersion: v1, kind: ConfigMap, metadata: {name: only-in-copy, labels: {app: web, sluice.dev/application: shop}}}`)
	q.plant(configMaps, `{apiVersion: v1, kind: ConfigMap, metadata: {name: web-0123abcd, labels: {sluice.dev/application: shop, sluice.dev/workload: web},
		annotations: {sluice.dev/owner: elsewhere/shop}}}`)
}

func (q *sequence) plant(resource schema.GroupVersionResource, manifest string) {
	object := &unstructured.Unstructured{}
	q.must(yaml.Unmarshal([]byte(manifest), object))
	made, err := q.client(resource).Create(q.TB.Context(), object, metav1.CreateOptions{})
	if err != nil {
		q.TB.Fatal(err)
	}
	q.audit.foreign[foreignObject{resource, made.GetName()}] = made.GetResourceVersion()
}
