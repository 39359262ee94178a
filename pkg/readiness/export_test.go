package readiness

// WithoutExceptions judges every custom resource as if its kind were unknown.
func WithoutExceptions() *Evaluator { return &Evaluator{conventionsOnly: true} }

// What tests need to know of the tables of kinds.
var (
	IsBuiltIn    = builtInJudge
	BuiltInKinds = builtInKinds
	Exceptions   = exceptions
)
