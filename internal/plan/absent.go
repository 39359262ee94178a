package plan

import (
	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
)

// absent examines an object that must go, and whose turn has come.
func (s survey) absent(ref bundle.Ref, object Object) finding {
	verb := DeleteWithPods
	if s.task.Optional {
		verb, object.Timeout = Delete, max(s.patience, shortestWait)
	}
	switch {
	case object.UID == "" && object.KeepReason == "":
		return passed(v1alpha1.ObjectRemoved, "", "")
	case object.Terminating:
		return s.wait(object, "Terminating", object.Verdict.Message)
	case object.KeepReason != "":
		return passed(v1alpha1.ObjectKept, "", object.KeepReason)
	}
	return s.write(ref, object, Action{Verb: verb}, "deleting")
}
