// Package readiness tells whether a Kubernetes object has done what its spec
// asks for and, if it has not, why.
//
// [Judge] takes an object and, if they are at hand, the pods and events around
// it. The [Verdict] is Ready, Progressing, Suspended or Failed, with a message
// that names the root cause: the pod, the container and the exit code, or the
// words of the scheduler, the registry or the API server.
//
// The kinds of Kubernetes and Gateway API, and OpenShift's DeploymentConfig,
// Build and Route, are judged by their APIs. Custom resources are judged by the
// conventions that operators share: conditions, phases, observed generations and
// replica counts. An [Evaluator] adds rules in CEL for kinds that follow none.
//
// The package does no I/O and reads no clock. How long to wait is the caller's
// choice, for which a verdict says whether a failure may heal.
package readiness
