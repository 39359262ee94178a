// Package health judges whether an application is working, from its objects as they are now. There is no I/O.
//
// Its messages name objects, and never quote them. `sluice list` does not read an application's Secrets, so it could not
// mask their values in text that a container or an operator has written.
package health

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/history"
	"sluice.dev/sluice/internal/objectlist"
	"sluice.dev/sluice/internal/report"
	"sluice.dev/sluice/internal/slicesx"
	"sluice.dev/sluice/internal/stringsx"
	"sluice.dev/sluice/pkg/readiness"
)

// Object is what is expected of one object, together with what the cluster shows of it.
type Object struct {
	objectlist.Expected
	// Live is nil if the object does not exist, or could not be read.
	Live *unstructured.Unstructured
	// Forbidden is set if the user may not read the object, and Unavailable if the API server failed to return it.
	Forbidden, Unavailable bool
	Verdict                readiness.Verdict
	// SkipWait is set if releases do not wait for the object.
	SkipWait bool
	// Endpoints is the state of a Service's endpoints, or the best state among the Services that a route sends requests to.
	Endpoints Endpoints
	// HPAs holds the HorizontalPodAutoscalers that target a workload, whoever owns them.
	HPAs []bundle.Object
}

// Endpoints says whether a Service has a ready endpoint.
type Endpoints int

// The values of Endpoints, from worst to best.
const (
	NoneReady Endpoints = iota
	EndpointsUnreadable
	SomeReady
)

func (o Object) live() bundle.Object { return bundle.Object{Unstructured: o.Live} }

// Finding is one reason why an application is not Healthy.
type Finding struct {
	bundle.Ref
	State report.HealthState
	// Reason is a CamelCase word, such as NoEndpoints.
	Reason string
	// Predicate continues a sentence that starts with the object, such as "has no ready endpoints".
	Predicate string
}

// Result is the judgement of one application.
//
// For example, after `kubectl scale deployment/web --replicas=0` the state is Degraded, with one finding for the
// Deployment, which has no ready pod, and one for its Service, which has no ready endpoints.
type Result struct {
	report.Health
	// Ready is true if a release has completed, no later one has failed and been left in place, and the state is Healthy.
	Ready bool
	// Findings has the most severe first.
	Findings []Finding
	// EndpointsLag is set if a Service selects ready pods, but has no ready endpoints. That is normal for a moment.
	EndpointsLag bool
}

// severity lists the states of findings, the most severe first.
var severity = []report.HealthState{report.Degraded, report.Unknown, report.Progressing}

// Unknown returns the Result for an application whose objects are not known.
func Unknown(message string) Result { return resultOf(report.Unknown, message) }

func resultOf(state report.HealthState, message string) Result {
	return Result{Health: report.Health{State: state, Message: message}}
}

// FromRecords returns a Result and true if the records do not say which objects the application should have, for example because
// nothing has been released yet. Otherwise the objects must be read and passed to Judge.
func FromRecords(r history.Records) (Result, bool) {
	switch {
	case history.Deleting(r.Application):
		return resultOf(report.Progressing, history.DeletingMessage), true
	case r.NewestDeleted():
		return Unknown("the Release " + history.WorkName(r.Application, r.Application.Status.Release) + " has been deleted"), true
	case r.Releases.Newest() == nil:
		return Unknown("nothing has been released yet"), true
	case r.HasGaps() && !history.OutcomeUnknown(r.Releases.Newest()):
		return Unknown("the record of the release that is running has been deleted or lost"), true
	case r.CheckNotCopied() != nil:
		return Unknown("its history was restored from another namespace"), true
	}
	return Result{}, false
}

// Judge returns the health of an application for which FromRecords has no result.
func Judge(r history.Records, objects []Object) Result {
	j := newJudge(objects)
	for _, object := range objects {
		if finding := j.judge(object); finding.State != "" {
			finding.Ref = object.Ref
			j.result.Findings = append(j.result.Findings, finding)
		}
	}
	result := j.result
	slices.SortFunc(result.Findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(slices.Index(severity, a.State), slices.Index(severity, b.State)), a.Compare(b.Ref))
	})
	result.Health = summarize(r, objects, result.Findings)
	result.Ready = result.State == report.Healthy && r.Releases.Current() != nil && r.Releases.Newest().Status.Phase != v1alpha1.PhaseFailed
	return result
}

// maxListed is the most objects that a message names.
const maxListed = 3

func summarize(r history.Records, objects []Object, findings []Finding) report.Health {
	if len(findings) > 0 {
		worst := slicesx.Filter(findings, func(f Finding) bool { return f.State == findings[0].State })
		sentences := slicesx.Map(worst, func(f Finding) string { return f.String() + " " + f.Predicate })
		return report.Health{State: findings[0].State, Message: stringsx.JoinFirst(sentences, maxListed, "; ")}
	}
	forbidden := slicesx.Filter(objects, func(o Object) bool { return o.Forbidden })
	exists := slices.ContainsFunc(objects, func(o Object) bool { return o.Live != nil })
	pending := slices.ContainsFunc(objects, func(o Object) bool { return o.Presence != objectlist.Required && o.Live == nil && !o.Forbidden })
	newest := history.OfRelease(r.Releases.Newest())
	incomplete := r.Releases.Current() == nil && (pending || !exists)
	switch {
	case !exists && len(forbidden) > 0:
		return report.Health{State: report.Unknown, Message: "you lack permission to read its objects"}
	case incomplete && !newest.Status.Phase.Ended():
		return report.Health{State: report.Progressing, Message: newest.String() + " has not applied all of its objects yet"}
	case incomplete && (!exists || newest.Status.Phase != v1alpha1.PhaseRolledBack):
		return report.Health{State: report.Degraded, Message: newest.String() + " ended before it had applied all of its objects"}
	}
	// A Secret has no state of its own, and most users may not read it.
	skipped := slicesx.Filter(forbidden, func(o Object) bool { return o.GroupKind() != bundle.Secret })
	if len(skipped) == 0 {
		return report.Health{State: report.Healthy}
	}
	names := stringsx.JoinFirst(slicesx.Map(skipped, Object.String), maxListed, ", ")
	return report.Health{State: report.Healthy, Message: "you lack permission to check " + names}
}
