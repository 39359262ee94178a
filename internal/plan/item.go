package plan

import (
	"slices"
	"time"

	"sluice.dev/sluice/internal/program"
	"sluice.dev/sluice/pkg/readiness"
)

// item is one object of a Target as the evaluator sees it: what the program wants,
// what was observed, and the rules by which the task judges the object.
//
// The rules start from the observation, and an executor or a node's Mode may change
// them. For example, a PVC in Create mode is upToDate as soon as it exists, whatever
// its content. The observation itself is never changed.
type item struct {
	program.Node
	live *Object
	// removal is true if the object must be absent.
	removal bool
	// yielded is true if this task must leave a staged workload alone. See taskInput.yields.
	yielded bool

	// evaluate decides what the object needs, once its dependencies are met.
	evaluate func(evaluator, item) objectResult
	// upToDate means that the object does not need to be applied.
	upToDate bool
	// verdict is the readiness that the task goes by.
	verdict readiness.Verdict
	// skipWait means that the task does not wait for the object to become ready.
	skipWait bool
	timeout  time.Duration
}

func newItem(node program.Node, live *Object) item {
	return item{
		Node: node, live: live, evaluate: evaluator.present,
		upToDate: live.UpToDate && !live.PausedBySluice && !mustCorrect(node, live.Drift),
		verdict:  live.Verdict, skipWait: live.SkipWait, timeout: live.Timeout,
	}
}

// presentItems pairs the objects that must be present with the task's observation of them.
func (in taskInput) presentItems(target program.Target) []item {
	observed := in.observed.Targets[in.task.ID]
	items := make([]item, len(target.Present))
	for i, node := range target.Present {
		if node.Size != nil && node.Size.Follows != nil {
			followed := slices.Index(target.PresentRefs(), node.Size.Follows.Ref)
			node.Size = new(node.Size.Resolve(observed.Present[followed].Replicas))
		}
		items[i] = newItem(node, &observed.Present[i])
		if in.yields(node) {
			items[i].yielded, items[i].evaluate = true, evaluator.yield
		}
	}
	return items
}

// absentItems pairs the objects that must be absent with the task's observation of them.
func (in taskInput) absentItems(target program.Target) []item {
	observed := in.observed.Targets[in.task.ID]
	items := make([]item, len(target.Absent))
	for i, node := range target.Absent {
		items[i] = newItem(program.Node{Node: node}, &observed.Absent[i])
		items[i].removal = true
		items[i].evaluate = evaluator.absent
	}
	return items
}

// crashes returns how often the container that causes the object's failure has crashed.
func (it item) crashes() int32 {
	if it.verdict.Culprit == nil {
		return 0
	}
	return it.verdict.Culprit.Crashes
}
