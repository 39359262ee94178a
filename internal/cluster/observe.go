package cluster

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/kube"
	"sluice.dev/sluice/internal/plan"
	"sluice.dev/sluice/internal/program"
	"sluice.dev/sluice/internal/workload"
	"sluice.dev/sluice/pkg/readiness"
)

// Present observes objects that should exist in the given form.
func (c *Cluster) Present(ctx context.Context, desired []bundle.Object, rules Rules) ([]plan.Object, error) {
	places, err := c.locate(ctx, desired)
	if err != nil {
		return nil, err
	}
	if err := c.watchFamilies(ctx, places); err != nil {
		return nil, err
	}
	observed := make([]plan.Object, len(desired))
	logBudget := maxLogsPerLook
	for i, want := range desired {
		live, err := places[i].live()
		if err != nil {
			return nil, err
		}
		o := plan.Object{
			SkipWait: rules.Spec.SkipsWait(want), Timeout: rules.Spec.TimeoutOf(want),
			Refusal: c.refusalOf(applying(want), rules.Mask),
		}
		if live != nil && (c.owns(live) || c.borrows(want, live)) {
			if err := c.examine(ctx, &o, places[i], want, live, rules); err != nil {
				return nil, err
			}
			if culprit := o.Verdict.Culprit; culprit != nil && o.Current {
				o.Log = c.logOf(ctx, live, *culprit, rules.Mask, &logBudget)
			}
		}
		observed[i] = o
	}
	return observed, nil
}

func (c *Cluster) examine(ctx context.Context, o *plan.Object, p place, want bundle.Object, live *unstructured.Unstructured, rules Rules) error {
	c.identify(o, live)
	o.Current = !c.drifted[p.ref] && c.digestOf(live) == want.Annotation(v1alpha1.DigestAnnotation)
	if !c.owns(live) || c.owner.Application.Name == "" {
		o.Current, o.ChangedAt, o.Borrowed = true, time.Time{}, true
	}
	related, verdict, err := c.judge(ctx, p, live, rules)
	if err != nil {
		return err
	}
	o.Verdict = verdict
	// The condition stays until the Deployment moves again, which this release may be about to bring about.
	if _, ours := c.changed[o.UID]; verdict.Reason == "ProgressDeadlineExceeded" && !ours && rules.Release != "" {
		o.Verdict.MayHeal = true
	}
	if verdict.Silent {
		o.Statusless = c.statusless(ctx, p)
	}
	o.Replicas = workload.Replicas(bundle.Object{Unstructured: live})
	if o.Stopped = stopped(live); o.Stopped {
		o.Pods = podsLeft(live, related)
	}
	switch p.ref.GroupKind() {
	case bundle.Job:
		o.Job = jobState(want, live, rules)
		judgeHook(o, live, related.Pods)
		o.Verdict.Message = rules.Mask.Hide(o.Verdict.Message)
	case bundle.StatefulSet:
		if verdict.State != readiness.Ready {
			o.StuckPods = slices.DeleteFunc(stuckPods(live, related.Pods), func(pod plan.Pod) bool { return !c.deleted[pod.UID].IsZero() })
		}
	}
	return nil
}

// Absent observes objects that should be gone. One that is no longer the application's counts as gone.
func (c *Cluster) Absent(ctx context.Context, unwanted []bundle.Ref, rules Rules) ([]plan.Object, error) {
	places, err := c.locate(ctx, standIns(unwanted))
	if err != nil {
		return nil, err
	}
	observed := make([]plan.Object, len(unwanted))
	for i, ref := range unwanted {
		live, err := places[i].live()
		if err != nil {
			return nil, err
		}
		if live == nil {
			continue
		}
		if !c.owns(live) {
			observed[i].KeepReason = c.sharedWith(live)
			continue
		}
		o := plan.Object{
			Timeout: rules.Spec.TimeoutOf(bundle.Object{Unstructured: live}), KeepReason: c.keepReason(live),
			Refusal: c.refusalOf(attempt{ref: ref}, rules.Mask),
		}
		c.identify(&o, live)
		o.Verdict.Message = whyTerminating(live)
		if o.Log, err = c.lastWords(ctx, live, rules.Mask); err != nil {
			return nil, err
		}
		observed[i] = o
	}
	return observed, nil
}

func (c *Cluster) sharedWith(live *unstructured.Unstructured) string {
	if other := c.otherOwner(live); other != "" && shareable(live) {
		return "the application " + other + " has it too"
	}
	return ""
}

func (c *Cluster) keepReason(live *unstructured.Unstructured) string {
	if bundle.RefOf(live) == c.Home() {
		return "it holds the Application itself"
	}
	return program.KeepReason(bundle.Object{Unstructured: live})
}

func (c *Cluster) identify(o *plan.Object, live *unstructured.Unstructured) {
	o.UID = live.GetUID()
	deletedAt := c.deleted[o.UID]
	if stamp := live.GetDeletionTimestamp(); deletedAt.IsZero() && stamp != nil {
		deletedAt = stamp.Time
	}
	o.Terminating = !deletedAt.IsZero()
	o.ChangedAt = cmp.Or(deletedAt, c.changed[o.UID])
	if o.ChangedAt.IsZero() {
		o.ChangedAt = appliedAt(live)
	}
}

// appliedAt reads managedFields in place: decoding them would copy every field's name.
func appliedAt(live *unstructured.Unstructured) time.Time {
	field, _, _ := unstructured.NestedFieldNoCopy(live.Object, "metadata", "managedFields")
	entries, _ := field.([]any)
	for _, entry := range entries {
		if fields, _ := entry.(map[string]any); fields["manager"] == kube.FieldManager && fields["operation"] == string(metav1.ManagedFieldsOperationApply) {
			text, _ := fields["time"].(string)
			at, _ := time.Parse(time.RFC3339, text)
			return at
		}
	}
	return time.Time{}
}

func whyTerminating(live *unstructured.Unstructured) string {
	finalizers := live.GetFinalizers()
	switch {
	case slices.Equal(finalizers, []string{metav1.FinalizerDeleteDependents}):
		return "waiting for what it owns to be deleted"
	case len(finalizers) > 0:
		return "its deletion waits for the finalizer " + strings.Join(finalizers, ", ")
	}
	return "being deleted"
}

func jobState(want bundle.Object, live *unstructured.Unstructured, rules Rules) plan.Job {
	job := plan.Job{
		OtherWork: annotation(live, v1alpha1.WorkAnnotation) != want.Annotation(v1alpha1.WorkAnnotation),
		Inherited: annotation(live, v1alpha1.ReleaseAnnotation) != string(rules.Release),
	}
	conditions, _, _ := unstructured.NestedSlice(live.Object, "status", "conditions")
	for _, condition := range conditions {
		if fields, _ := condition.(map[string]any); fields["status"] == string(metav1.ConditionTrue) {
			job.Finished = job.Finished || fields["type"] == "Complete" || fields["type"] == "Failed" || fields["type"] == "FailureTarget"
		}
	}
	return job
}
