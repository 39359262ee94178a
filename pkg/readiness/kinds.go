package readiness

import "k8s.io/apimachinery/pkg/runtime/schema"

type judgeFunc func(object fields, related Related) Verdict

func builtInJudge(kind schema.GroupKind) (judgeFunc, bool) {
	return func(fields, Related) Verdict { return ready("Exists", "") }, kind.Group == ""
}

func (e *Evaluator) customJudge(schema.GroupKind) judgeFunc {
	return func(fields, Related) Verdict { return silent("NoStatus", "it has no status") }
}
