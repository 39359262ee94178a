package readiness

import (
	"encoding/json"
	"strings"
)

// conditionsAnnotation is where autoscaling/v1 keeps the conditions.
const conditionsAnnotation = "autoscaling.alpha.kubernetes.io/conditions"

// judgeAutoscaler never waits: the pods run without it, its controller looks only
// every 15 s, and metrics come later still. It fails one that can never work.
func judgeAutoscaler(object fields, _ Related) Verdict {
	status := object.child("status")
	all := conditionsOf(status)
	var annotated []fields
	if json.Unmarshal([]byte(object.annotations().text(conditionsAnnotation)), &annotated) == nil {
		for _, raw := range annotated {
			all = append(all, newCondition(raw.text("type"), raw))
		}
	}
	if len(all) == 0 || status.lags(object.generation()) {
		return ready("NotYetActive", "its controller has not looked at it yet")
	}
	if able := all.get("AbleToScale"); able.isFalse() && strings.HasPrefix(able.reason, "Failed") {
		return failing(able.reason, able.String())
	}
	active := all.get("ScalingActive")
	switch {
	case !active.isFalse():
		return ready("Active", "")
	case strings.HasPrefix(active.reason, "Invalid"):
		return failing(active.reason, active.String())
	case strings.HasPrefix(active.reason, "FailedGet"):
		return ready("NoMetrics", sentence("it has no metrics, and does not scale until it has", active.message))
	}
	return ready(active.cause(), sentence("it is not scaling", active.message))
}

// judgeDisruptionBudget never waits: the pods that a budget counts have their own
// verdicts, and may be applied after it.
func judgeDisruptionBudget(object fields, _ Related) Verdict {
	allowed := conditionsOf(object.child("status")).get("DisruptionAllowed")
	if allowed.isFalse() && allowed.reason == "SyncFailed" {
		return ready(allowed.reason, sentence("it refuses all evictions", allowed.message))
	}
	return ready("Exists", "")
}
