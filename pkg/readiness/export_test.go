package readiness

// WithoutExceptions judges every custom resource as if its kind were unknown.
func WithoutExceptions() *Evaluator { return &Evaluator{conventionsOnly: true} }

// IsBuiltIn reports whether a kind has a judge of its own.
var IsBuiltIn = builtInJudge
