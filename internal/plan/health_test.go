package plan_test

import (
	"testing"
	"time"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/plan"
	"sluice.dev/sluice/internal/program"
)

func TestHealth(t *testing.T) {
	skipped, laterJob := applied(cannotPull), applied(invalidName)
	skipped.SkipWait, laterJob.Job = true, plan.Job{Finished: true, Inherited: true}
	for _, tc := range []struct {
		name   string
		mode   program.Mode
		object plan.Object
		state  v1alpha1.ObjectState
		well   bool
	}{
		{name: "ready", object: applied(ready), state: v1alpha1.ObjectReady, well: true},
		{name: "suspended", object: applied(suspended), state: v1alpha1.ObjectSuspended, well: true},
		{name: "silent", object: applied(noStatus), state: v1alpha1.ObjectProgressing, well: true},
		{name: "not awaited", object: skipped, state: v1alpha1.ObjectProgressing, well: true},
		{name: "starting", object: applied(starting), state: v1alpha1.ObjectProgressing},
		{name: "failing, with no patience", object: applied(cannotPull), state: v1alpha1.ObjectFailed},
		{name: "deleted", state: v1alpha1.ObjectFailed},
		{name: "expired Job", mode: program.Ran, state: v1alpha1.ObjectReady, well: true},
		{name: "Job that failed in another release", mode: program.Ran, object: laterJob, state: v1alpha1.ObjectReady, well: true},
	} {
		t.Run(tc.name, func(t *testing.T) {
			target := targetOf(1)
			target.Present[0].Mode = tc.mode
			got, well := plan.Health(program.Task{Target: target}, []plan.Object{tc.object}, epoch.Add(time.Second))
			if got[0].State != tc.state || got[0].Name != "d0" || well != tc.well {
				t.Errorf("got %+v and well %t; want %s and %t", got[0], well, tc.state, tc.well)
			}
		})
	}
}
