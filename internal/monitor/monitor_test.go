package monitor_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/history"
	"sluice.dev/sluice/internal/monitor"
	"sluice.dev/sluice/internal/report"
	"sluice.dev/sluice/internal/slicesx"
)

var (
	start = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	web   = bundle.Ref{Group: "apps", Kind: "Deployment", Name: "web"}

	healthy     = monitor.Observation{Health: report.Health{State: report.Healthy}}
	progressing = monitor.Observation{Health: report.Health{State: report.Progressing, Message: "deployment/web is not ready yet"}}
	unknown     = monitor.Observation{Health: report.Health{State: report.Unknown, Message: "you lack permission to read its objects"}}
	deleted     = monitor.Observation{
		Health: report.Health{State: report.Degraded, Message: "deployment/web is missing"}, Drift: []report.Drift{{Ref: web, Missing: true}},
	}
	edited = monitor.Observation{
		Health: healthy.Health, Drift: []report.Drift{{Ref: web, Fields: []string{".spec.replicas"}, Manager: "scaler"}},
	}
)

// controller plays the controller's part for one application, whose first release completed at the start.
// It calls monitor.Next only when something has changed, or when the last decision has asked for it.
type controller struct {
	records   history.Records
	unsettled monitor.Unsettled
	now       time.Time
	// log has a line for each change of a condition's status or reason, each repair and each notification.
	log []string
}

func newController(appSpec v1alpha1.ApplicationSpec) *controller {
	appSpec.ServiceAccountName = "deployer"
	release := &v1alpha1.Release{Spec: v1alpha1.ReleaseSpec{Number: 1}}
	release.CreationTimestamp = metav1.NewTime(start)
	release.Status = v1alpha1.ReleaseStatus{Phase: v1alpha1.PhaseComplete, FinishedAt: &release.CreationTimestamp}
	records := history.Records{Application: &v1alpha1.Application{Spec: appSpec}, Releases: history.Releases{release}}
	c := &controller{now: start, records: records}
	c.drive()
	c.observe(healthy, time.Minute)
	c.log = nil
	return c
}

// drive saves the status as an engine does, and answers a repair request.
func (c *controller) drive() {
	app := c.records.Application
	app.Status.Repair = v1alpha1.RepairStatus{Request: app.Annotations[v1alpha1.RepairAnnotation], Phase: v1alpha1.PhaseComplete}
	app.Status = history.ApplicationStatus(c.records, nil, c.now)
}

func (c *controller) logf(format string, arguments ...any) {
	c.log = append(c.log, c.now.Sub(start.Add(time.Minute)).String()+" "+fmt.Sprintf(format, arguments...))
}

// observe lets time pass while the objects stay as they are.
func (c *controller) observe(observed monitor.Observation, duration time.Duration) {
	end, app := c.now.Add(duration), c.records.Application
	for c.now.Before(end) {
		d := monitor.Next(c.records, observed, c.unsettled, c.now)
		wrote := !equality.Semantic.DeepEqual(d.Conditions, app.Status.Conditions)
		for _, condition := range d.Conditions {
			old := meta.FindStatusCondition(app.Status.Conditions, condition.Type)
			if (old == nil || old.Reason != condition.Reason) && condition.Type != v1alpha1.ConditionReconciling {
				c.logf("%s=%s/%s", condition.Type, condition.Status, condition.Reason)
			}
		}
		c.unsettled, app.Status.Conditions = d.Unsettled, d.Conditions
		if notices, sent := monitor.Owed(c.records); len(notices) > 0 {
			c.logf("notify %v", slicesx.Map(notices, func(n report.Notification) v1alpha1.Event { return n.Event }))
			metav1.SetMetaDataAnnotation(&app.ObjectMeta, v1alpha1.HealthNotifiedAnnotation, sent)
		}
		switch {
		case d.Repair != "":
			c.logf("repair")
			metav1.SetMetaDataAnnotation(&app.ObjectMeta, v1alpha1.RepairAnnotation, d.Repair)
			c.now = c.now.Add(time.Second)
			c.drive()
		case wrote:
		case d.WakeAt.IsZero() || d.WakeAt.After(end):
			c.now = end
		default:
			c.now = d.WakeAt
		}
	}
}

func (c *controller) expect(t *testing.T, containing string, want ...string) {
	t.Helper()
	if got := slicesx.Filter(c.log, func(line string) bool { return strings.Contains(line, containing) }); !slices.Equal(got, want) {
		t.Errorf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func TestOutage(t *testing.T) {
	c := newController(v1alpha1.ApplicationSpec{Notify: []v1alpha1.Notification{{Events: []v1alpha1.Event{v1alpha1.EventDegraded}}}})
	c.observe(deleted, time.Minute)
	ready := meta.FindStatusCondition(c.records.Application.Status.Conditions, v1alpha1.ConditionReady)
	if ready.Message != "release 1 is complete, but deployment/web is missing" || !history.Idle(c.records.Application) {
		t.Errorf("Ready says %q, and the application is idle: %t", ready.Message, history.Idle(c.records.Application))
	}
	c.observe(unknown, time.Minute)
	c.observe(healthy, time.Hour)
	c.expect(t, "",
		"2s Healthy=False/Degraded", "2s Drifted=True/Drifted", "2s notify [Degraded Drifted]",
		"32s Ready=False/Degraded", "32s Stalled=True/Degraded",
		"1m5s Healthy=Unknown/Unknown", "1m5s Drifted=Unknown/NotChecked", "1m5s Ready=True/Complete", "1m5s Stalled=False/Complete",
		"2m0s Healthy=True/Healthy", "2m0s Drifted=False/NoDrift", "2m0s notify [Recovered]")
}

func TestReadyOutlastsOrdinaryChanges(t *testing.T) {
	c := newController(v1alpha1.ApplicationSpec{Drift: v1alpha1.DriftPolicy{Mode: v1alpha1.DriftIgnore}})
	c.observe(deleted, time.Second)
	c.observe(progressing, time.Hour)
	c.observe(deleted, 31*time.Second)
	c.observe(healthy, time.Hour)
	c.expect(t, "", "3s Healthy=False/Progressing", "1h0m3s Healthy=False/Degraded", "1h0m32s Healthy=True/Healthy")
}

func TestRepairBacksOff(t *testing.T) {
	c := newController(v1alpha1.ApplicationSpec{Drift: v1alpha1.DriftPolicy{Mode: v1alpha1.DriftRepair}})
	c.observe(edited, 2*time.Minute)
	message := meta.FindStatusCondition(c.records.Application.Status.Conditions, v1alpha1.ConditionDrifted).Message
	if !strings.Contains(message, "scaler changed .spec.replicas; that is still so after 5 repairs") {
		t.Errorf("Drifted says %q", message)
	}
	// Other drift is repaired at once. After a calm hour, so is the first.
	c.observe(deleted, time.Second)
	c.observe(healthy, time.Hour)
	c.observe(edited, 4*time.Second)
	c.expect(t, "repair", "2s repair", "3s repair", "4s repair", "34s repair", "1m34s repair", "2m0s repair", "1h2m3s repair", "1h2m4s repair")
}

func TestNoRepairOverAnotherRelease(t *testing.T) {
	for _, phase := range []v1alpha1.Phase{v1alpha1.PhaseWaiting, v1alpha1.PhaseFailed} {
		c := newController(v1alpha1.ApplicationSpec{Drift: v1alpha1.DriftPolicy{Mode: v1alpha1.DriftRepair}})
		second := &v1alpha1.Release{Spec: v1alpha1.ReleaseSpec{Number: 2, Baseline: 1}, Status: v1alpha1.ReleaseStatus{Phase: phase}}
		c.records.Releases = append(c.records.Releases, second)
		c.drive()
		c.observe(deleted, time.Hour)
		c.expect(t, "", "2s Healthy=False/Degraded", "2s Drifted=True/Drifted")
	}
}

func TestPausedOnlyAtTheStartOfARelease(t *testing.T) {
	c := newController(v1alpha1.ApplicationSpec{})
	c.records.Releases[0].Status.Phase = v1alpha1.PhaseProgressing
	for age, want := range map[time.Duration]bool{time.Second: true, time.Minute: false} {
		if paused, until := monitor.Paused(c.records, start.Add(age)); paused != want || until.IsZero() == want {
			t.Errorf("after %s: paused is %t, until %s", age, paused, until)
		}
	}
}

// The rule was meant to protect a field, which a repair would overwrite.
func TestNoRepairWithAnInvalidRule(t *testing.T) {
	rule := v1alpha1.DriftIgnoreRule{Target: v1alpha1.PatchTarget{Kind: "("}, Paths: []string{".spec"}}
	policy := v1alpha1.DriftPolicy{Mode: v1alpha1.DriftRepair, Ignore: []v1alpha1.DriftIgnoreRule{rule}}
	c := newController(v1alpha1.ApplicationSpec{Drift: policy})
	c.observe(edited, time.Minute)
	drifted := meta.FindStatusCondition(c.records.Application.Status.Conditions, v1alpha1.ConditionDrifted)
	repair := c.records.Application.Annotations[v1alpha1.RepairAnnotation]
	if !strings.Contains(drifted.Message, "is not a regular expression") || repair != "" {
		t.Errorf("Drifted says %q, and the request for a repair is %q", drifted.Message, repair)
	}
}
