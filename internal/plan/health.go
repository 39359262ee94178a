package plan

import (
	"time"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/program"
	"sluice.dev/sluice/pkg/readiness"
)

// Health says how the objects of a completed release are now, with no regard to order or time, and whether all are well.
func Health(task program.Task, objects []Object, now time.Time) ([]v1alpha1.ObjectStatus, bool) {
	s := survey{task: task, now: now}
	statuses, well := make([]v1alpha1.ObjectStatus, len(objects)), true
	for i, node := range task.Target.Present {
		object, verdict := objects[i], objects[i].Verdict
		var f finding
		switch {
		case node.Mode == program.Ran && (object.UID == "" || object.Job.OtherWork || failedEarlier(object)):
			f = s.ran(node.Ref, object)
		case object.UID == "":
			f = found(v1alpha1.ObjectFailed, "Missing", "it has been deleted; deploying again puts it back")
		case verdict.Silent || object.SkipWait || verdict.State == readiness.Ready || verdict.State == readiness.Suspended:
			object.ChangedAt = time.Time{}
			f = s.judge(node.Ref, object)
		default:
			f = found(v1alpha1.ObjectState(verdict.State), verdict.Reason, verdict.Message)
			f.Log = object.Log
		}
		f.name(task.ID, node.Ref)
		statuses[i], well = f.ObjectStatus, well && f.done
	}
	return statuses, well
}
