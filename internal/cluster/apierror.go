package cluster

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/kube"
	"sluice.dev/sluice/internal/slicesx"
)

// The API server has no machine-readable reason for most of the errors in this file, so its messages have to be matched.
var (
	missingPermission = regexp.MustCompile(`User "[^"]*" cannot \w+ resource .*`)
	// conversionError matches the error for a value that only its Go type can validate, such as a quantity.
	conversionError = regexp.MustCompile(
		`^` + kube.ConversionErrorPrefix + ` .* to proper version: (?:unable to convert unstructured object to .*?, Kind=\w+: )?(.*)`)
	// schemaErrorLine matches the path and the message of one field in a schema error.
	schemaErrorLine = regexp.MustCompile(`(?m)(?:\): |^\s+)\.(\S+): (.*)$`)
	immutableField  = regexp.MustCompile(`immutable|updates to|may not change|cannot change`)
	// goValue matches the Go syntax that a schema error prints around a value.
	goValue = regexp.MustCompile(`&?value\.valueUnstructured\{Value:(.*)\}`)
	// quotedValue matches the part of a message that repeats the value that was sent.
	quotedValue = regexp.MustCompile(`(?s)(Invalid value|Unsupported value|Duplicate value|, got)\b.*?(: [a-z][^"]*)?$`)
)

// rejectionStatus returns the API server's response if it rejected the request.
// It returns false for other errors, including invalid credentials, which say nothing about the request.
func rejectionStatus(err error) (metav1.Status, bool) {
	var response apierrors.APIStatus
	if !errors.As(err, &response) || apierrors.IsUnauthorized(err) {
		return metav1.Status{}, false
	}
	return response.Status(), true
}

// objectRejection is rejectionStatus for a dry run. It also returns false if the API server was overloaded, and so has not
// looked at the object.
func objectRejection(err error) (metav1.Status, bool) {
	status, rejected := rejectionStatus(err)
	return status, rejected && !isOverloaded(status)
}

func isForbiddenOrNotFound(err error) bool {
	return apierrors.IsForbidden(err) || apierrors.IsNotFound(err)
}

// isPermanent reports whether the object itself is invalid, so that sending it again cannot succeed. A webhook's denial
// is not permanent, because it may depend on other objects. Nor is a UID mismatch, which comes from a stale cache.
func isPermanent(status metav1.Status) bool {
	if strings.Contains(status.Message, "admission webhook") || strings.Contains(status.Message, "metadata.uid") {
		return false
	}
	switch status.Code {
	case http.StatusBadRequest, http.StatusUnprocessableEntity, http.StatusRequestEntityTooLarge, http.StatusMethodNotAllowed:
		return true
	}
	return kube.IsMalformedObject(status.Message)
}

// isSchemaError reports whether the object has an unknown field, or a value of the wrong type.
func isSchemaError(status metav1.Status) bool {
	return strings.HasPrefix(status.Message, kube.SchemaErrorPrefix)
}

// isOverloaded reports whether the API server could not handle the request at all.
// A plain 500 does not count, because that is also the status for a malformed object or a failing webhook.
func isOverloaded(status metav1.Status) bool {
	return status.Code == http.StatusTooManyRequests || status.Code > http.StatusInternalServerError
}

// missingNamespace returns the name of the namespace that the API server did not find, or "".
func missingNamespace(status metav1.Status) string {
	if status.Code == http.StatusNotFound && status.Details != nil && status.Details.Kind == "namespaces" {
		return status.Details.Name
	}
	return ""
}

// TerminatingNamespaceFix tells the user what to do about a namespace that is being deleted.
const TerminatingNamespaceFix = "Nothing can be created in a terminating namespace. Wait until it is gone, and create it again, " +
	"or use another. If it stays, `kubectl describe namespace` shows what it is waiting for."

func isTerminatingNamespace(status metav1.Status) bool {
	return apierrors.HasStatusCause(&apierrors.StatusError{ErrStatus: status}, corev1.NamespaceTerminatingCause)
}

// fieldError is one reason why the API server rejected an object. The field is empty if it is not known.
type fieldError struct {
	field, cause, fix string
}

// explainStatus rewrites a rejection as messages for the user. They never quote the values of a Secret.
func explainStatus(ref bundle.Ref, status metav1.Status) []fieldError {
	var errs []fieldError
	switch {
	case isSchemaError(status):
		for _, match := range schemaErrorLine.FindAllStringSubmatch(status.Message, -1) {
			errs = append(errs, explainSchemaError(ref.Kind, match[1], match[2]))
		}
	case conversionError.MatchString(status.Message):
		errs = []fieldError{{"", conversionError.FindStringSubmatch(status.Message)[1], "Correct the value that does not have this format."}}
	case status.Code == http.StatusNotFound && strings.HasPrefix(status.Message, "the server could not find the requested resource"):
		errs = []fieldError{{
			"apiVersion",
			"the cluster does not serve this version of the kind",
			"Use a version that its CRD serves; a rollback never restores a CRD.",
		}}
	case status.Reason == metav1.StatusReasonInvalid && status.Details != nil:
		errs = slicesx.Map(status.Details.Causes, func(cause metav1.StatusCause) fieldError { return explainInvalidField(ref, cause) })
	case missingPermission.MatchString(status.Message):
		cause := "missing permission: " + missingPermission.FindString(status.Message)
		errs = []fieldError{{"", cause, "Ask a cluster administrator for that permission, or leave the object out."}}
	}
	if len(errs) == 0 {
		errs = []fieldError{{"", status.Message, "The cluster rejected the object: change it, or fix the problem that the message describes."}}
	}
	if ref.GroupKind() == bundle.Secret {
		for i := range errs {
			errs[i].cause = quotedValue.ReplaceAllString(errs[i].cause, "$1 "+bundle.Masked+"$2")
		}
	}
	return errs
}

func explainSchemaError(kind, path, message string) fieldError {
	if message == "field not declared in schema" {
		fix := "Check its spelling and indentation against `kubectl explain " + strings.ToLower(kind) + "`."
		return fieldError{path, "unknown field " + path, fix}
	}
	cause := path + ": " + goValue.ReplaceAllString(message, "$1")
	if strings.HasPrefix(message, "duplicate entries") {
		return fieldError{path, cause, "Keep one of them: server-side apply does not allow two entries with the same key."}
	}
	return fieldError{path, cause, "Give the field a value of that type; text that looks like a number needs quotes."}
}

// immutableFieldFix says how to change a field that cannot be updated. A new name would give a stateful object empty volumes.
func immutableFieldFix(ref bundle.Ref) string {
	switch ref.GroupKind() {
	case bundle.StatefulSet:
		return fmt.Sprintf("Revert the change, or run `kubectl delete statefulset %s -n %s --cascade=orphan` and deploy again, "+
			"which keeps the pods and their PVCs. To enlarge the volumes, first raise spec.resources.requests.storage on each PVC. "+
			"Do not rename the StatefulSet: it would get new, empty volumes.", ref.Name, ref.Namespace)
	case bundle.PVC, bundle.PersistentVolume:
		return "Revert the change. A volume with a new name starts empty, so copy the data to it before you switch."
	}
	return "Revert the change, or give the object a new name: the old one is pruned once the new one is ready."
}

func explainInvalidField(ref bundle.Ref, invalid metav1.StatusCause) fieldError {
	path := strings.TrimPrefix(invalid.Field, "<nil>")
	if strings.HasSuffix(invalid.Message, "field is immutable") {
		return fieldError{path, cmp.Or(path, "a field") + " is immutable: it cannot be changed once the object exists", immutableFieldFix(ref)}
	}
	cause := strings.TrimPrefix(path+": "+invalid.Message, ": ")
	if immutableField.MatchString(invalid.Message) {
		// The lines after the first are a diff of Go structs.
		cause, _, _ = strings.Cut(cause, "\n")
		return fieldError{path, cause, immutableFieldFix(ref)}
	}
	return fieldError{path, cause, "Correct the field."}
}
