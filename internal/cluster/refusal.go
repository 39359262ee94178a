package cluster

import (
	"cmp"
	"errors"
	"net/http"
	"regexp"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/plan"
)

const (
	firstRetry   = 100 * time.Millisecond
	longestRetry = 3 * time.Second
)

// attempt is one wanted form of one object, so that the refusal of a new form does not hold up restoring the old.
// Removal has no digest.
type attempt struct {
	ref    bundle.Ref
	digest string
}

func applying(want bundle.Object) attempt {
	return attempt{want.Ref(), want.Annotation(v1alpha1.DigestAnnotation)}
}

type refusal struct {
	plan.Refusal
	pause time.Duration
}

// answered remembers a refusal. It returns only errors that say nothing about the object.
func (c *Cluster) answered(w Write, err error) error {
	status, refused := statusOf(err)
	if err != nil && !refused {
		return err
	}
	key := applying(w.object())
	c.mu.Lock()
	defer c.mu.Unlock()
	if err == nil {
		delete(c.refused, key)
		return nil
	}
	var causes []string
	for _, objection := range objections(w.Ref, status) {
		causes = append(causes, objection.cause)
	}
	pause := min(max(firstRetry, 2*c.refused[key].pause), longestRetry)
	c.refused[key] = refusal{pause: pause, Refusal: plan.Refusal{
		Message: strings.Join(causes, "; "), Final: final(status), RetryAt: c.session.Clock.Now().Add(pause),
	}}
	return nil
}

// ForgetRefusals lets a new release try what an earlier one was refused.
func (c *Cluster) ForgetRefusals() { clear(c.refused) }

func (c *Cluster) refusalOf(key attempt, mask bundle.Mask) *plan.Refusal {
	r, ok := c.refused[key]
	if !ok {
		return nil
	}
	r.Message = mask.Hide(r.Message)
	return &r.Refusal
}

// statusOf returns the server's answer, if the error is one about the request and not about the caller's login.
func statusOf(err error) (metav1.Status, bool) {
	var answer apierrors.APIStatus
	if !errors.As(err, &answer) || apierrors.IsUnauthorized(err) {
		return metav1.Status{}, false
	}
	return answer.Status(), true
}

// final reports whether the object itself is at fault. A webhook may judge by other objects, which may yet change.
func final(status metav1.Status) bool {
	if strings.Contains(status.Message, "admission webhook") || strings.Contains(status.Message, "metadata.uid") {
		return false
	}
	switch status.Code {
	case http.StatusBadRequest, http.StatusUnprocessableEntity, http.StatusRequestEntityTooLarge, http.StatusMethodNotAllowed:
		return true
	}
	return againstSchema(status) || unconvertible.MatchString(status.Message)
}

// againstSchema reports an unknown or mistyped field, which server-side apply answers with a 500.
func againstSchema(status metav1.Status) bool {
	return strings.HasPrefix(status.Message, "failed to create typed patch object")
}

// unconvertible matches a value that only its Go type can judge, such as a quantity. That is a 500 too.
var unconvertible = regexp.MustCompile(`^failed to convert new object .* to proper version: (?:unable to convert unstructured object to .*?, Kind=\w+: )?(.*)`)

var missingRight = regexp.MustCompile(`User "[^"]*" cannot \w+ resource .*`)

// objection is one thing that the server has against an object.
type objection struct {
	field, cause, fix string
}

var (
	schemaError  = regexp.MustCompile(`(?m)(?:\): |^\s+)\.(\S+): (.*)$`)
	unchangeable = regexp.MustCompile(`immutable|updates to|may not change|cannot change`)
	goValue      = regexp.MustCompile(`&?value\.valueUnstructured\{Value:(.*)\}`)
	quotedValue  = regexp.MustCompile(`(?s)(Invalid value|Unsupported value|Duplicate value|, got)\b.*?(: [a-z][^"]*)?$`)
)

// objections puts the server's answer into plain words. Of a Secret they quote nothing.
func objections(ref bundle.Ref, status metav1.Status) []objection {
	var found []objection
	switch {
	case againstSchema(status):
		for _, match := range schemaError.FindAllStringSubmatch(status.Message, -1) {
			o := objection{match[1], match[1] + ": " + goValue.ReplaceAllString(match[2], "$1"), "Give the field a value of that type; text that looks like a number needs quotes."}
			switch {
			case strings.HasPrefix(match[2], "duplicate entries"):
				o.fix = "Keep one of them: server-side apply takes no two with the same key."
			case match[2] == "field not declared in schema":
				o.cause, o.fix = "unknown field "+o.field, "Check its spelling and indentation against `kubectl explain "+strings.ToLower(ref.Kind)+"`."
			}
			found = append(found, o)
		}
	case unconvertible.MatchString(status.Message):
		found = []objection{{cause: unconvertible.FindStringSubmatch(status.Message)[1], fix: "Correct the value that is not of that form."}}
	case status.Code == http.StatusNotFound && strings.HasPrefix(status.Message, "the server could not find the requested resource"):
		found = []objection{{"apiVersion", "the cluster does not serve this version of the kind", "Use a version that its CRD serves; a rollback never restores a CRD."}}
	case status.Reason == metav1.StatusReasonInvalid && status.Details != nil:
		for _, cause := range status.Details.Causes {
			found = append(found, invalidField(cause))
		}
	case missingRight.MatchString(status.Message):
		found = []objection{{cause: "missing right: " + missingRight.FindString(status.Message), fix: "Ask a cluster administrator for that right, or leave the object out."}}
	}
	if len(found) == 0 {
		found = []objection{{cause: status.Message, fix: "The cluster refuses the object as it is: change it, or mend what the message names."}}
	}
	if ref.GroupKind() == bundle.Secret {
		for i := range found {
			found[i].cause = quotedValue.ReplaceAllString(found[i].cause, "$1 "+bundle.Masked+"$2")
		}
	}
	return found
}

func invalidField(cause metav1.StatusCause) objection {
	field := cause.Field
	if field == "<nil>" {
		field = ""
	}
	const replace = "Put it back as it was, or give the object a new name: the old one is pruned once the new one is ready."
	o := objection{field, strings.TrimPrefix(field+": "+cause.Message, ": "), "Correct the field."}
	switch message := cause.Message; {
	case strings.HasSuffix(message, "field is immutable"):
		o.cause, o.fix = cmp.Or(field, "a field")+" is immutable: it cannot be changed once the object exists", replace
	case unchangeable.MatchString(message):
		// What follows the first line is a diff of Go structs.
		o.cause, _, _ = strings.Cut(o.cause, "\n")
		o.fix = replace
	}
	return o
}
