package plan

import (
	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/analysis"
	"sluice.dev/sluice/internal/program"
	"sluice.dev/sluice/internal/stringsx"
)

// shareVerdicts pools the evidence of each analysis step across the active targets of a lockstep step, and sends the pooled verdict to
// each target in which that analysis is running. It reports whether a target has yet to act on such a verdict.
//
// For example, three targets each get a third of the requests that a pass needs. Each would be inconclusive alone.
func (p *targetPlanner) shareVerdicts(wave program.Wave, active []v1alpha1.TargetStatus) (outstanding bool) {
	if len(wave.Barriers) == 0 {
		return false
	}
	evidence := map[string][]v1alpha1.AnalysisStatus{}
	for _, t := range active {
		for _, step := range p.observed.Pipeline.Targets[t.Name].Forward.Analyses {
			evidence[step.Name] = append(evidence[step.Name], *step.Analysis)
		}
	}
	pooled := map[string]analysis.Judgement{}
	for name, statuses := range evidence {
		if len(statuses) > 1 {
			pooled[name] = analysis.Pool(statuses)
		}
	}
	for _, t := range active {
		outstanding = p.shareWith(t.Name, pooled) || outstanding
	}
	return outstanding
}

// shareWith gives one target the first of the verdicts that it needs and does not have.
func (p *targetPlanner) shareWith(name string, pooled map[string]analysis.Judgement) (outstanding bool) {
	o := p.observed.Pipeline.Targets[name]
	for _, step := range o.Forward.Analyses {
		judgement := pooled[step.Name]
		applies := judgement.Verdict == v1alpha1.VerdictFail || (judgement.Verdict == v1alpha1.VerdictPass && step.Analysis.OnlyLacksEvidence)
		if step.State != v1alpha1.StepRunning || o.Forward.Abandoned || !applies {
			continue
		}
		if pooledVerdictOf(o.Forward.PooledVerdicts, step).Verdict == judgement.Verdict {
			// The target's status may still say that it waits for a person.
			outstanding = outstanding || AwaitsApproval(step)
			continue
		}
		if !o.Busy {
			judgement.Message = stringsx.Truncate(judgement.Message, maxMessage)
			verdict := PooledVerdict{Judgement: judgement, Step: step.Name, Attempt: step.Attempts}
			p.ask(TargetRequest{Target: name, Verb: ShareVerdict, Release: o.Forward.Number, Verdict: verdict})
		}
		return true
	}
	return outstanding
}
