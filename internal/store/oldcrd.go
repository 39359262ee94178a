package store

import (
	"regexp"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/problem"
)

// unknownSpecField matches the API server's message for a failed strict validation, which has no reason of its own.
var unknownSpecField = regexp.MustCompile(`unknown field "(spec\.[^"]*)"`)

// fieldValidationFor says what the API server does with a field that the installed CRD lacks. Sluice can do without its own
// newer fields, so those are dropped. Two kinds of field must cause an error instead:
//
//   - A user's field. Without it, the release would differ from what was asked for, such as a hook without its securityContext.
//   - The record of a hotfix. Without it, the skipped steps would run, or nothing would show that a freeze window was ignored.
func fieldValidationFor(object *unstructured.Unstructured, subresource []string) string {
	spec, _ := object.Object["spec"].(map[string]any)
	isHotfix := spec["skipSteps"] != nil || spec["ignoreFreeze"] != nil
	isWrittenByUser := object.GetKind() == v1alpha1.ApplicationKind || object.GetKind() == v1alpha1.PipelineKind
	if (isWrittenByUser || isHotfix) && len(subresource) == 0 {
		return metav1.FieldValidationStrict
	}
	return metav1.FieldValidationIgnore
}

// explainOldCRD turns the error of a failed strict validation into a problem, and returns any other error as it is.
func explainOldCRD(kind string, err error) error {
	if !apierrors.IsBadRequest(err) {
		return err
	}
	var fields []string
	for _, match := range unknownSpecField.FindAllStringSubmatch(err.Error(), -1) {
		fields = append(fields, match[1])
	}
	if len(fields) == 0 {
		return err
	}
	return problem.New("the cluster's "+kind+" CRD is older than this sluice, and lacks "+strings.Join(fields, ", "),
		"Ask a cluster administrator to run this version's `sluice install`, with --crds-only if there is no controller.")
}
