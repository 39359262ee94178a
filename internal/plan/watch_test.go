package plan_test

import (
	"testing"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/program"
)

func TestAWatchDoesNotWaitForEverForAnotherCrash(t *testing.T) {
	s := begin(targetOf(1))
	s.program.Forward[0].Op = program.Watch
	s.next(0, applied(crashed(1)))
	if d := s.next(program.DefaultPatience, applied(crashed(1))); !d.WakeAt.Equal(epoch.Add(program.DefaultTimeout)) {
		t.Errorf("past its patience it wakes at %s, want the object's timeout", d.WakeAt)
	}
	if d := s.next(program.DefaultTimeout, applied(crashed(1))); d.Status.Phase != v1alpha1.PhaseFailed {
		t.Errorf("at the timeout it is %s, want Failed", d.Status.Phase)
	}
}
