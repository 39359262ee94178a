package monitor

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/report"
	"sluice.dev/sluice/internal/slicesx"
	"sluice.dev/sluice/internal/stringsx"
)

// The reasons of the Drifted condition. Those of the Healthy condition are the values of report.HealthState.
const (
	reasonNoDrift    = "NoDrift"
	reasonNotChecked = "NotChecked"
	reasonDrifted    = "Drifted"
	// ReasonInvalidPolicy means that spec.drift is not valid, so that drift is neither reported nor repaired.
	ReasonInvalidPolicy = "InvalidPolicy"
	// ReasonRepairBackOff means that the drift keeps coming back, so that the next repair waits.
	ReasonRepairBackOff = "RepairBackOff"
)

// maxDetails limits each list of objects in a message, in bytes.
const maxDetails = 1000

// asServiceAccount rewords messages that were written for the user of a command.
var asServiceAccount = strings.NewReplacer("you lack", "the ServiceAccount lacks", "your permissions", "the ServiceAccount's permissions")

func healthyCondition(health report.Health) metav1.Condition {
	statuses := map[report.HealthState]metav1.ConditionStatus{report.Healthy: metav1.ConditionTrue, report.Unknown: metav1.ConditionUnknown}
	return metav1.Condition{
		Type: v1alpha1.ConditionHealthy, Status: cmp.Or(statuses[health.State], metav1.ConditionFalse),
		Reason: string(health.State), Message: asServiceAccount.Replace(stringsx.Truncate(health.Message, maxDetails)),
	}
}

// driftedCondition returns the Drifted condition. invalid holds the problems of spec.drift.
func driftedCondition(app *v1alpha1.Application, observed Observation, invalid problem.List, repair repairPlan) metav1.Condition {
	c := metav1.Condition{Type: v1alpha1.ConditionDrifted}
	if len(invalid) > 0 {
		causes := slicesx.Map(invalid, func(p problem.Problem) string { return p.Cause + ". " + p.Fix })
		c.Status, c.Reason, c.Message = metav1.ConditionUnknown, ReasonInvalidPolicy, join(causes)
		return c
	}
	switch {
	case len(observed.Drift) > 0:
		c.Status, c.Reason, c.Message = metav1.ConditionTrue, reasonDrifted, describe(observed.Drift)
	case len(observed.NotChecked) > 0:
		unchecked := slicesx.Map(observed.NotChecked, func(n report.NotChecked) string { return n.String() + ": " + n.Message })
		c.Status, c.Reason, c.Message = metav1.ConditionUnknown, reasonNotChecked, asServiceAccount.Replace(join(unchecked))
	case observed.Health.State == report.Unknown:
		c.Status, c.Reason, c.Message = metav1.ConditionUnknown, reasonNotChecked, healthyCondition(observed.Health).Message
	default:
		c.Status, c.Reason = metav1.ConditionFalse, reasonNoDrift
	}
	if repair.notBefore.IsZero() {
		return c
	}
	c.Reason = ReasonRepairBackOff
	c.Message += fmt.Sprintf("; that is still so after %d repairs, and the next one waits until %s; ",
		repair.attempts, repair.notBefore.UTC().Format(time.RFC3339))
	if last := app.Status.Repair; last.Phase == v1alpha1.PhaseFailed {
		c.Message += "the last one failed: " + stringsx.Truncate(last.Message, maxDetails)
	} else {
		c.Message += "if another controller is meant to set these fields, list them in spec.drift.ignore"
	}
	return c
}

func describe(drift []report.Drift) string {
	return join(slicesx.Map(drift, func(d report.Drift) string { return d.String() + ": " + d.Description() }))
}

func join(details []string) string { return stringsx.Truncate(strings.Join(details, "; "), maxDetails) }
