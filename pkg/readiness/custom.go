package readiness

import "k8s.io/apimachinery/pkg/runtime/schema"

func (e *Evaluator) customJudge(schema.GroupKind) judgeFunc {
	return func(fields, Related) Verdict { return silent("NoStatus", "it has no status") }
}
