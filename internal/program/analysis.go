package program

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/analysis"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/slicesx"
	"sluice.dev/sluice/internal/spec"
	"sluice.dev/sluice/internal/workload"
	"sluice.dev/sluice/internal/workload/field"
)

// These limits bound the scrapes of one step, and the size of a release's status.
const (
	maxAnalyzedPerStep    = 10
	maxAnalyzedPerRelease = 50
)

// AnalysisWork is the argument of an Analysis task. The task also has a Gate if an inconclusive analysis waits for a person.
type AnalysisWork struct {
	analysis.Settings
	// Workloads is empty if there is nothing to compare, and SkipReason then says why.
	Workloads  []AnalyzedWorkload `json:"workloads,omitempty"`
	SkipReason string             `json:"skipReason,omitempty"`

	// Port and Path are only set if the user has set them.
	Port int32  `json:"port,omitempty"`
	Path string `json:"path,omitempty"`
	// Prometheus is the request to read the pods' metrics with, without its query. It is nil if the pods are scraped.
	Prometheus *Call `json:"prometheus,omitempty"`
}

// AnalyzedWorkload is one workload of an analysis.
type AnalyzedWorkload struct {
	Comparison
	// ServicePorts holds the ports that its Services send requests to. Pods need not declare those, and may serve metrics there.
	ServicePorts []int32 `json:"servicePorts,omitempty"`
}

// analysisCompiler turns analysis steps into tasks, and keeps track of what there is to compare.
type analysisCompiler struct {
	release     *release
	validator   *spec.Validator
	tasks       *taskList
	expressions *expressionChecker

	// hasTwoVersions means that a step so far starts new pods beside the old ones, whether or not this release changes any.
	hasTwoVersions bool
	// weight is that of the last traffic step, and usesHeaders says whether that step routes by headers.
	weight      int32
	usesHeaders bool
	// background holds the analyses that run beside later steps.
	background []step
	analyzed   int
}

// beforeStep tracks which versions are running and how traffic is split. It is called before each step is compiled.
func (a *analysisCompiler) beforeStep(s step) {
	takesAllRequests := s.Traffic != nil && s.Traffic.Weight != nil && *s.Traffic.Weight == 100
	if takesAllRequests || a.updatesAllComparedPods(s) {
		a.endBackground()
	}
	a.hasTwoVersions = a.hasTwoVersions || s.Traffic != nil || (s.Apply != nil && s.Apply.Updated != nil)
	if s.Traffic == nil {
		return
	}
	a.weight, a.usesHeaders = *cmp.Or(s.Traffic.Weight, new(int32)), len(s.Traffic.Headers) > 0
	for ref, pods := range a.release.plan.Rollouts.CanarySelectors() {
		a.tasks.comparisons[ref] = Comparison{Workload: ref, Candidate: pods.Candidate, Current: pods.Stable}
	}
}

// updatesAllComparedPods reports whether a step may update the last old pods of a staged workload.
func (a *analysisCompiler) updatesAllComparedPods(s step) bool {
	return s.Apply != nil && slices.ContainsFunc(slices.Collect(maps.Keys(a.tasks.comparisons)), func(ref bundle.Ref) bool {
		return !a.release.plan.Rollouts.IsCandidate(ref) && (s.Apply.Updated == nil || a.release.leavesNoOldPod(s.Step, ref))
	})
}

// endBackground makes the next task wait for the analyses in the background. It is called before the current version
// loses its requests or its pods, after which there would be nothing to compare with.
func (a *analysisCompiler) endBackground() {
	for _, s := range a.background {
		a.tasks.last = sortedSet(a.tasks.last, []string{s.id})
		// A step of a flow in the background ends by itself, because the rest of that flow waits for it.
		if s.Background {
			a.tasks.joinedChecks = append(a.tasks.joinedChecks, s.id)
		}
	}
	a.background = nil
}

// addStep adds the task of an analysis step. inSteps is false for a hook, and for a flow that is run by itself.
func (a *analysisCompiler) addStep(s step, inSteps bool) {
	written, at := s.Analysis, s.field+".analysis"
	work := &AnalysisWork{Settings: a.release.spec.AnalysisSettings(written, s.Timeout), Path: written.Path}
	task := s.taskWithScope(Analysis, a.release)
	// The timeout is among the settings, because it does not fail the task or limit the wait for a person.
	task.Analysis, task.Timeout, task.Repeats = work, 0, true
	a.validator.CheckAnalysis(at, written, work.Settings)
	a.checkPosition(at, inSteps)

	if written.Port != nil {
		work.Port = *written.Port
	}
	if written.Prometheus != "" {
		a.expressions.checkURL(site{s, at + ".prometheus", task.Scope}, written.Prometheus, stepEnv)
		work.Prometheus = newPrometheusCall(written.Prometheus, written.SecretRef)
	}
	if written.OnInconclusive != v1alpha1.OnInconclusiveAbort {
		task.Gate = &v1alpha1.Gate{Name: s.id, Count: 1}
	}
	a.chooseWorkloads(s, work)
	a.tasks.add(task)
	if s.inBackground && inSteps {
		a.background = append(a.background, s)
	}
}

func (a *analysisCompiler) checkPosition(at string, inSteps bool) {
	switch {
	case !inSteps:
		a.validator.Reject(at, "only spec.steps, and the flows that it calls, have two versions to compare", "Move the step to spec.steps.")
	case !a.hasTwoVersions:
		a.validator.Reject(at, "there are no two versions to compare at this step",
			"Put a traffic step before it, such as traffic: {weight: 10}, or an apply step with updated.")
	}
}

func (a *analysisCompiler) chooseWorkloads(s step, work *AnalysisWork) {
	wanted := a.namedWorkloads(s)
	for _, ref := range slices.SortedFunc(maps.Keys(a.tasks.comparisons), bundle.Ref.Compare) {
		if len(s.Analysis.Objects) == 0 || wanted[ref] {
			work.Workloads = append(work.Workloads, AnalyzedWorkload{a.tasks.comparisons[ref], a.servicePorts(ref)})
		}
	}
	for _, ref := range a.tasks.fullyStaged {
		if len(s.Analysis.Objects) == 0 || wanted[ref] {
			a.warn(s, "leaves out "+ref.String()+", because an earlier stage updates all of its pods; make that stage smaller")
		}
	}
	a.analyzed += len(work.Workloads)
	hasCanary := slices.ContainsFunc(work.Workloads, func(w AnalyzedWorkload) bool { return a.release.plan.Rollouts.IsCandidate(w.Workload) })
	switch {
	case len(work.Workloads) == 0 && a.release.baseline == nil:
		work.SkipReason = "there is no current version to compare with"
	case len(work.Workloads) == 0:
		work.SkipReason = "no workload has two versions running"
	case len(work.Workloads) > maxAnalyzedPerStep || a.analyzed > maxAnalyzedPerRelease:
		cause := fmt.Sprintf("a step can compare %d workloads, and all steps together %d", maxAnalyzedPerStep, maxAnalyzedPerRelease)
		a.validator.Reject(s.field+".analysis", cause, "Name the most important ones in objects.")
	case hasCanary && a.weight == 100:
		a.warn(s, "is unlikely to reach a verdict, because the current version gets no requests at a weight of 100")
	case hasCanary && a.usesHeaders:
		a.warn(s, "may reach a wrong verdict, because requests that are routed by their headers differ from the others")
	}
}

func (a *analysisCompiler) warn(s step, warning string) {
	a.validator.Warnings = append(a.validator.Warnings, "the analysis "+s.id+" "+warning)
}

// namedWorkloads returns the workloads that a step lists in its objects.
func (a *analysisCompiler) namedWorkloads(s step) refSet {
	named := refSet{}
	for i, name := range s.Analysis.Objects {
		at := fmt.Sprintf("%s.analysis.objects[%d]", s.field, i)
		const fix = "Name one of the application's Deployments, StatefulSets or DaemonSets, as kind/name."
		found, err := a.release.written.Find(name)
		if err != nil {
			a.validator.RejectError(at, err, fix)
		}
		for _, object := range found {
			if named[object.Ref()] = true; !workload.LongRunning(object) {
				a.validator.Reject(at, name+" has no pods to compare", fix)
			}
		}
	}
	return named
}

// servicePorts returns the numbered TCP ports to which the application's Services send a workload's requests.
func (a *analysisCompiler) servicePorts(ref bundle.Ref) (ports []int32) {
	object, _ := a.release.written.Get(ref)
	for _, service := range slicesx.Filter(a.release.written.Objects, func(o bundle.Object) bool {
		return o.Ref().GroupKind() == bundle.Service && workload.Selects(o, object)
	}) {
		for _, port := range field.All[map[string]any](service.Object, "spec.ports") {
			number, isNumber := cmp.Or(port["targetPort"], port["port"]).(int64)
			if protocol, _ := port["protocol"].(string); isNumber && cmp.Or(protocol, "TCP") == "TCP" {
				ports = append(ports, int32(number))
			}
		}
	}
	return ports
}
