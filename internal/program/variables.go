package program

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/expr"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/traffic"
)

var (
	stepEnv   = expr.NewEnv("application", "release", "versions", "steps")
	answerEnv = expr.NewEnv("application", "release", "versions", "steps", "status", "headers", "body", "json")

	releaseFields = []string{"number", "reason", "first", "cause"}
	stepFields    = []string{"data", "state", "handle"}
)

// Facts are what expressions know of a release from its start.
type Facts struct {
	Application string          `json:"application"`
	Namespace   string          `json:"namespace"`
	Number      int32           `json:"number"`
	Reason      v1alpha1.Reason `json:"reason"`
	// First says that no release had completed before.
	First    bool                      `json:"first,omitempty"`
	Versions map[string]traffic.Labels `json:"versions,omitempty"`
	// Handles is stored only if a gate has one.
	Handles Handles `json:"handles,omitzero"`
}

// Scope maps the names by which expressions call steps to the IDs of their tasks.
type Scope map[string]string

// Variables are what an expression reads. CEL takes them untyped.
type Variables map[string]any

// Variables returns what the expressions of a scope read, at a point of the release.
func (f Facts) Variables(scope Scope, status v1alpha1.ReleaseStatus) Variables {
	steps := map[string]any{}
	for name, id := range scope {
		step := v1alpha1.StepStatus{State: v1alpha1.StepSkipped}
		if i := slices.IndexFunc(status.Steps, func(s v1alpha1.StepStatus) bool { return s.Name == id }); i >= 0 {
			step = status.Steps[i]
		}
		steps[name] = map[string]any{"data": step.Data, "state": string(step.State), "handle": f.Handles.Of(id)}
	}
	versions := map[string]map[string]string{}
	for name, labels := range f.Versions {
		versions[name] = map[string]string{"candidate": labels.Candidate, "current": labels.Current}
	}
	return Variables{
		"versions":    versions,
		"application": f.Application,
		"release":     map[string]any{"number": f.Number, "reason": string(f.Reason), "first": f.First, "cause": status.Cause},
		"steps":       steps,
	}
}

// Condition is the `when` of a step, or of a flow that it is in.
type Condition struct {
	Source string `json:"source"`
	Scope  Scope  `json:"scope,omitempty"`
}

// Holds evaluates the condition.
func (c Condition) Holds(facts Facts, status v1alpha1.ReleaseStatus) (bool, error) {
	compiled, err := stepEnv.Condition(c.Source)
	if err != nil {
		return false, err
	}
	return compiled.Eval(facts.Variables(c.Scope, status))
}

func render(text string, variables Variables, escape expr.Escape) (string, error) {
	template, err := stepEnv.Template(text)
	if err != nil {
		return "", err
	}
	return template.Render(variables, escape)
}

// template checks a text with expressions in it, and reports whether it reads what anybody may have written.
func (c *compiler) template(s step, field, text string, scope Scope) bool {
	template, err := stepEnv.Template(text)
	if err != nil {
		c.refuse(s.field+field, err.Error(), "Write CEL between ${{ and }}, such as ${{ release.number }}."+dashHint(text))
		return false
	}
	return c.resolve(s, field, template.Reads(), scope)
}

func (c *compiler) condition(s step, field, source string, env *expr.Env, scope Scope) {
	condition, err := env.Condition(source)
	if err != nil {
		c.refuse(s.field+field, err.Error(), "Write CEL that is true or false, such as !release.first, with no ${{ }} around it."+dashHint(source))
		return
	}
	c.resolve(s, field, condition.Reads(), scope)
}

// resolve checks the names that CEL cannot, and adds the steps among them to the scope.
func (c *compiler) resolve(s step, field string, reads []expr.Read, scope Scope) (untrusted bool) {
	const fix = "Expressions read application, release (number, reason, first, cause), versions.WORKLOAD (candidate, current) and steps.NAME (data, state, handle)."
	for _, read := range reads {
		path := read.Path
		c.checkComparison(s, field, read)
		unknown := func(at int, known []string) bool {
			if len(path) <= at || slices.Contains(known, path[at]) {
				return false
			}
			c.refuse(s.field+field, strings.Join(path[:at], ".")+" has no "+path[at]+didYouMean(path[at], known), fix)
			return true
		}
		switch {
		case path[0] == "application":
			unknown(1, nil)
		case path[0] == "release":
			unknown(1, releaseFields)
			// A cause quotes a rejection's reason, or a pod's log.
			untrusted = untrusted || len(path) == 1 || path[1] == "cause"
		case path[0] == "versions":
			if !unknown(1, slices.Sorted(maps.Keys(c.Facts.Versions))) {
				unknown(2, []string{"candidate", "current"})
			}
		case path[0] != "steps":
		case len(path) == 1:
			c.refuse(s.field+field, "steps must be followed by the name of one", "Write steps.NAME, or steps['NAME'] if it has a dash.")
		case len(path) > 2 && path[2] == "handle":
			c.handleReads = append(c.handleReads, handleRead{field: s.field + field, prefix: s.prefix, name: path[1], scope: scope})
		default:
			untrusted = true
			if id, ok := c.earlier(s, field, path[1]); ok && !unknown(2, stepFields) {
				scope[path[1]] = id
				c.noteRead(s, field, id, path[2:], slices.ContainsFunc(reads, guards))
			}
		}
	}
	return untrusted
}

// guards reports whether a read may be there to find out if some data was given.
func guards(read expr.Read) bool { return read.Optional || read.Path[len(read.Path)-1] == "data" }

var dashedName = regexp.MustCompile(`\b(steps|versions)\.(\w+-[-\w]+)`)

func dashHint(source string) string {
	if found := dashedName.FindStringSubmatch(source); found != nil {
		return fmt.Sprintf(" A name with a dash is written %s['%s'].", found[1], found[2])
	}
	return ""
}

var (
	reasons     = []string{string(v1alpha1.ReasonInstall), string(v1alpha1.ReasonChanged), string(v1alpha1.ReasonRetry), string(v1alpha1.ReasonRedeploy), string(v1alpha1.ReasonRestart), string(v1alpha1.ReasonRollback)}
	endedStates = []string{string(v1alpha1.StepSucceeded), string(v1alpha1.StepFailed), string(v1alpha1.StepIgnored), string(v1alpha1.StepSkipped)}
)

// checkComparison refuses a comparison that could never hold. In a `when`, it would skip a gate without a word.
func (c *compiler) checkComparison(s step, field string, read expr.Read) {
	path, name := read.Path, strings.Join(read.Path, ".")
	isData := path[0] == "steps" && len(path) > 3 && path[2] == "data"
	var values []string
	switch {
	case isData && (len(path) > 4 || (read.Compared && !read.IsText)):
		c.refuse(s.field+field, strings.Join(path[:4], ".")+" is text", "Compare it with text, as in == 'true', or convert it with int() or double().")
	case !read.Compared:
	case name == "release.reason":
		values = reasons
	case path[0] == "steps" && len(path) == 3 && path[2] == "state":
		values = endedStates
	case name == "release.number" || name == "release.first":
		if read.IsText {
			c.refuse(s.field+field, name+" is not text", "Leave out the quotes.")
		}
	}
	if values != nil && !slices.Contains(values, read.Text) {
		c.refuse(s.field+field, fmt.Sprintf("%s is never %q%s", name, read.Text, didYouMean(read.Text, values)), "It is one of "+strings.Join(values, ", ")+".")
	}
}

// earlier finds the step that a name means: one of the same flow, or else of the flows around it.
func (c *compiler) earlier(s step, field, name string) (string, bool) {
	for prefix := s.prefix; ; prefix = prefix[:strings.LastIndexByte(strings.TrimSuffix(prefix, "/"), '/')+1] {
		if id, ok := c.ended[prefix+name]; ok {
			return id, true
		}
		if prefix == "" {
			break
		}
	}
	names := slices.Collect(maps.Keys(c.ended))
	if found, err := Find(name, names); err == nil {
		return c.ended[found], true
	}
	for i := range names {
		names[i] = strings.TrimPrefix(names[i], s.prefix)
	}
	c.refuse(s.field+field, fmt.Sprintf("no step %s has ended by then%s", name, didYouMean(name, names)),
		"Name a step that comes earlier, and is not still running in the background.")
	return "", false
}

// noteRead has a call keep the fields of its answer that later steps read, and no others: an answer may hold secrets.
func (c *compiler) noteRead(s step, field, id string, path expr.Path, guarded bool) {
	if len(path) > 0 && path[0] != "data" {
		return
	}
	task := c.task(id)
	switch {
	case task.Sampling != nil && len(path) > 0:
		c.refuse(s.field+field, "step "+id+" gives no data", "Only a gate and an http step give data.")
	case task.Call != nil && len(path) > 1:
		task.Call.Keep = slices.Compact(slices.Sorted(slices.Values(append(task.Call.Keep, path[1]))))
	case task.Call != nil:
		task.Call.KeepAll = true
	case task.Gate != nil && len(path) > 1 && !guarded && len(s.when) == 0 && !c.undoing && s.FailurePolicy != v1alpha1.FailurePolicyIgnore:
		task.Gate.Data = slices.Compact(slices.Sorted(slices.Values(append(task.Gate.Data, path[1]))))
	case task.Gate == nil && len(path) > 0:
		c.refuse(s.field+field, "step "+id+" gives no data", "Only a gate and an http step give data.")
	}
}

// Find returns the name that a user means: that very one, or the only one that ends in it, as backup/dump does in dump.
func Find(name string, names []string) (string, error) {
	if slices.Contains(names, name) {
		return name, nil
	}
	ending := slices.DeleteFunc(slices.Clone(names), func(other string) bool { return !strings.HasSuffix(other, "/"+name) })
	switch nearest := didYouMean(name, names); {
	case len(ending) == 1:
		return ending[0], nil
	case len(ending) > 1:
		return "", fmt.Errorf("%s may be any of %s", name, strings.Join(ending, ", "))
	case nearest != "" || len(names) == 0:
		return "", fmt.Errorf("there is no %s%s", name, nearest)
	}
	return "", fmt.Errorf("there is no %s, only %s", name, strings.Join(names, ", "))
}

func didYouMean(word string, candidates []string) string {
	if nearest := problem.Nearest(word, candidates); nearest != "" {
		return "; did you mean " + nearest + "?"
	}
	return ""
}
