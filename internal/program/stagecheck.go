package program

import (
	"fmt"
	"maps"
	"slices"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/slicesx"
	"sluice.dev/sluice/internal/spec"
	"sluice.dev/sluice/internal/workload"
)

// stageChecker checks the steps that have `updated`, and works out their sizes. It checks a step in the same way whether or not this
// release has anything to stage, so that a mistake shows on the first install and in `sluice validate`.
type stageChecker struct {
	release   *release
	validator *spec.Validator
	// inSteps reports whether the list being compiled is spec.steps, or a flow that it calls.
	inSteps func() bool

	// sizes holds the last stage of each workload, and finishedBy the step that has applied a workload without `updated`.
	sizes      map[bundle.Ref]StageSize
	finishedBy map[bundle.Ref]string
}

// request returns what an apply step asks for. staged holds the workloads that have pods to stage.
func (c *stageChecker) request(s step, selected refSet, staged stagedWorkloads) applyRequest {
	request := applyRequest{selected: selected}
	if !spec.IsStage(s.Step) {
		for ref := range selected {
			if c.finishedBy[ref] == "" && !s.conditional() {
				c.finishedBy[ref] = s.id
			}
		}
		return request
	}
	field := s.field + ".apply.updated"
	request.sizes = map[bundle.Ref]StageSize{}
	pods, percent, valid := c.validator.CheckUpdated(field, *s.Apply.Updated)
	if !c.checkPosition(s, field) || !valid {
		return request
	}
	for _, ref := range c.workloadsOf(s, selected) {
		if cause, fix := c.whyInvalidStage(ref, StageSize{pods, percent}, staged); cause != "" {
			c.validator.Reject(field, cause, fix)
			continue
		}
		earlier := c.sizes[ref]
		request.sizes[ref] = StageSize{Pods: max(pods, earlier.Pods), Percent: max(percent, earlier.Percent)}
		if !s.conditional() {
			c.sizes[ref] = request.sizes[ref]
		}
		c.warnOfOldData(ref, staged[ref].held)
	}
	return request
}

func (c *stageChecker) checkPosition(s step, field string) bool {
	switch {
	case !c.inSteps():
		c.validator.Reject(field, "only spec.steps, and the flows that it calls, can update pods in stages", "Move the step to spec.steps.")
	case s.inBackground || s.ignoresFailure():
		c.validator.Reject(field, "cannot run in the background or be ignored: later steps depend on its pods",
			"Remove background and failurePolicy: Ignore.")
	default:
		return true
	}
	return false
}

// workloadsOf returns the objects that `updated` applies to: all that the step names, and the long-running workloads among the
// others that it selects. A selector usually matches a workload's Service and ConfigMaps too.
func (c *stageChecker) workloadsOf(s step, selected refSet) []bundle.Ref {
	named := c.namedBy(s)
	refs := slicesx.Filter(slices.SortedFunc(maps.Keys(selected), bundle.Ref.Compare), func(ref bundle.Ref) bool {
		object, _ := c.release.written.Get(ref)
		return named[ref] || (workload.LongRunning(object) && (!selectsAll(s) || c.finishedBy[ref] == ""))
	})
	if len(refs) == 0 && (len(selected) > 0 || selectsAll(s)) {
		c.validator.Reject(s.field+".apply.updated", "the step applies no StatefulSet, DaemonSet or Deployment",
			"Name a workload in objects, or remove updated.")
	}
	return refs
}

func (c *stageChecker) namedBy(s step) refSet {
	named := refSet{}
	if s.Apply == nil {
		return named
	}
	for _, name := range s.Apply.Objects {
		found, _ := c.release.written.Find(name) // selectObjects reports the error
		maps.Copy(named, newRefSet(slicesx.Map(found, bundle.Object.Ref)))
	}
	return named
}

// whyInvalidStage returns the reason why a workload cannot have a stage of the given size at this point, or "" if it can.
func (c *stageChecker) whyInvalidStage(ref bundle.Ref, size StageSize, staged stagedWorkloads) (cause, fix string) {
	if cause, fix = c.release.whyNotStageable(ref); cause != "" {
		return cause, fix
	}
	if id := c.finishedBy[ref]; id != "" {
		return fmt.Sprintf("the earlier step %s updates all pods of %s", id, ref), "Put the stages first."
	}
	earlier := c.sizes[ref]
	shrinks := (size.Pods > 0 && size.Pods < earlier.Pods) || (size.Percent > 0 && size.Percent < earlier.Percent)
	if total, fixed := c.release.fixedReplicas(ref); shrinks || (fixed && size.Of(total) < earlier.Of(total)) {
		return "is less than in an earlier step for " + ref.String(), "Count all the pods that are updated by then, those of earlier steps too."
	}
	// Kubernetes would recreate the old pods from the last revision that it has rolled out in full, which may be a much older one.
	before, _ := c.release.baselineWritten.Get(ref)
	if _, isStaged := staged[ref]; isStaged && ref.GroupKind() == bundle.StatefulSet && before.Annotation(v1alpha1.StagedKey) == "" {
		if strategy := manualStrategy(before); strategy != "" {
			return fmt.Sprintf("%s still runs with %s", ref, strategy), "Release it with a plain rolling update once, without updated."
		}
	}
	return "", ""
}

func (c *stageChecker) warnOfOldData(ref bundle.Ref, held []bundle.Ref) {
	for _, name := range held {
		config, _ := c.release.written.Get(name)
		warning := fmt.Sprintf("the updated pods of %s run with the old data of %s until the rest are updated: "+
			"a copy would lack what controllers add to that data", ref, name)
		if !c.release.cluster.CanCopy(config) && restartsOnConfig(config) && !slices.Contains(c.validator.Warnings, warning) {
			c.validator.Warnings = append(c.validator.Warnings, warning)
		}
	}
}

// checkHeld reports what a task cannot do while ConfigMaps and Secrets keep their old data for the given workloads.
func (c *stageChecker) checkHeld(s step, target Target, held map[bundle.Ref]bundle.Ref) {
	named := c.namedBy(s)
	for _, node := range target.Present {
		if reader, isHeld := held[node.Ref]; isHeld && named[node.Ref] && !spec.IsStage(s.Step) {
			c.validator.Reject(s.field+".apply", fmt.Sprintf("would change %s, which the old pods of %s still read", node.Ref, reader),
				"Leave it out. It is applied together with the rest of those pods.")
		}
		// A Job or a Pod runs only once, so it cannot start with a copy and be switched to the original later.
		object, _ := c.release.written.Get(node.Ref)
		if !runsOnce(node.Ref) || (node.Mode != Run && node.Mode != Apply) {
			continue
		}
		for _, config := range workload.ConfigReferences(object) {
			if reader, isHeld := held[config]; isHeld {
				cause := fmt.Sprintf("would start %s, which needs the new data of %s while the old pods of %s still read it", node.Ref, config, reader)
				c.validator.Reject(s.field, cause, "Make it a run step or a hook, which gets a copy, or apply it after the rest of those pods.")
			}
		}
	}
}
