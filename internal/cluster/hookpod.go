package cluster

import (
	"context"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/workload"
)

// The admission plugins all answer with the reason Forbidden, so only their messages tell them apart.
var (
	podSecurityViolation  = regexp.MustCompile(`violates PodSecurity .*`)
	resourceRuleViolation = regexp.MustCompile(`failed quota: .*must specify .*|\[?(minimum|maximum) \S+ usage per (Container|Pod) .*`)
	missingServiceAccount = regexp.MustCompile(`serviceaccount "([^"]*)" not found`)
)

const podSecurityLabelPrefix = "pod-security.kubernetes.io/enforce"

// ValidateHookPod checks that the cluster would admit the pod of a hook's Job. The dry run of the Job does not show that,
// because Pod Security, quotas and LimitRanges are enforced only on pods. applied holds the objects of the release.
//
// It ignores any rejection that may be over by the time the hook runs, such as an exhausted quota, and any that may
// concern the user and not the Job controller, such as a missing permission or a policy against bare pods.
func (v *Validator) ValidateHookPod(ctx context.Context, job bundle.Object, applied bundle.Bundle) (problem.List, error) {
	template, valid := workload.PodTemplate(job)
	if !valid {
		return nil, nil
	}
	pod := &corev1.Pod{Spec: template.Spec, ObjectMeta: metav1.ObjectMeta{
		GenerateName: job.GetName() + "-", Namespace: job.GetNamespace(), Labels: template.Labels, Annotations: template.Annotations,
	}}
	// The release may create the PriorityClass first.
	pod.Spec.PriorityClassName = ""
	rejection, err := v.dryRunPod(ctx, pod)
	if missing := missingServiceAccount.FindStringSubmatch(rejection); missing != nil {
		serviceAccount := bundle.Ref{Kind: bundle.ServiceAccount.Kind, Namespace: pod.Namespace, Name: missing[1]}
		if !expectsServiceAccount(applied, serviceAccount) {
			return problem.List{{
				Cause: "its pod needs " + serviceAccount.String() + ", which does not exist",
				Fix:   "Correct run.serviceAccountName, add the ServiceAccount to these files, or create it first.",
			}}, nil
		}
		pod.Spec.ServiceAccountName, pod.Spec.DeprecatedServiceAccount = "", ""
		rejection, err = v.dryRunPod(ctx, pod)
	}
	if cause := podSecurityViolation.FindString(rejection); cause != "" && !v.changesPodSecurity(ctx, applied, pod.Namespace) {
		return problem.List{{
			Cause: "the cluster would reject its pod, which " + cause,
			Fix:   "Set those fields in run.securityContext, or in the pod template that the hook comes from.",
		}}, nil
	}
	if cause := resourceRuleViolation.FindString(rejection); cause != "" && !hasResourceRules(applied, pod.Namespace) {
		return problem.List{{
			Cause: "the cluster would reject its pod: " + cause,
			Fix:   "Set requests and limits that the namespace allows, in run.resources or in the pod template that the hook comes from.",
		}}, nil
	}
	return nil, err
}

// dryRunPod returns the message with which the API server rejects a pod, or "".
func (v *Validator) dryRunPod(ctx context.Context, pod *corev1.Pod) (rejection string, err error) {
	_, err = v.cache.session.Core.Pods(pod.Namespace).Create(ctx, pod, metav1.CreateOptions{DryRun: dryRunAll})
	if status, rejected := objectRejection(err); rejected {
		return status.Message, nil
	}
	return "", err
}

// expectsServiceAccount reports whether a ServiceAccount may yet be created: by Kubernetes, by the release, or by an
// operator that the application's own pods rely on too.
func expectsServiceAccount(applied bundle.Bundle, ref bundle.Ref) bool {
	return ref.Name == "default" || slices.ContainsFunc(slices.Concat(applied.Objects, applied.Hooks), func(o bundle.Object) bool {
		return o.Ref() == ref || slices.Contains(workload.References(o), ref)
	})
}

// changesPodSecurity reports whether the release may set another Pod Security level on a namespace than it has now.
func (v *Validator) changesPodSecurity(ctx context.Context, applied bundle.Bundle, namespace string) bool {
	wanted, bundled := applied.Get(bundle.Ref{Kind: bundle.Namespace.Kind, Name: namespace})
	if !bundled {
		return false
	}
	live, err := v.cache.session.Core.Namespaces().Get(ctx, namespace, metav1.GetOptions{})
	if err != nil {
		return true
	}
	for _, labels := range []map[string]string{wanted.GetLabels(), live.Labels} {
		for key := range labels {
			if strings.HasPrefix(key, podSecurityLabelPrefix) && wanted.GetLabels()[key] != live.Labels[key] {
				return true
			}
		}
	}
	return false
}

// hasResourceRules reports whether the release brings its own LimitRange or ResourceQuota, which may admit the pod.
func hasResourceRules(applied bundle.Bundle, namespace string) bool {
	return slices.ContainsFunc(applied.Objects, func(o bundle.Object) bool {
		ref := o.Ref()
		return ref.Group == "" && ref.Namespace == namespace && (ref.Kind == "LimitRange" || ref.Kind == "ResourceQuota")
	})
}
