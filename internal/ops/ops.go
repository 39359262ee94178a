// Package ops implements what users can ask of an application: deploy, approve, promote, abort, roll back, run a flow,
// delete. The CLI and the dashboard both call it.
//
// Every operation has the same shape. It checks the request, records it in Sluice's own resources, and returns an
// engine.Goal that says when the request is done. A driver writes the application's objects. The one exception is that
// Deploy creates a missing namespace, without which it could not save the Application.
// For example, Rollback validates the earlier release's objects, sets an annotation on the Application, and returns
// the goal "the Release for this annotation is Complete".
package ops

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/history"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/slicesx"
)

// Existing returns the records of an application. It returns a problem.List if the application does not exist.
func Existing(ctx context.Context, e *engine.Engine) (history.Records, error) {
	r, err := e.Store.Read(ctx)
	if err != nil || r.Application != nil {
		return r, err
	}
	if name, isPipeline := strings.CutPrefix(e.Key.Name, engine.PipelinePrefix); isPipeline {
		return r, problem.New(fmt.Sprintf("there is no pipeline %s in namespace %s", name, e.Key.Namespace),
			"`sluice deploy` creates it. If it exists, run this beside its sluice.yaml, or select its home target with --context and -n.")
	}
	return r, problem.New(fmt.Sprintf("there is no application %s in namespace %s", e.Key.Name, e.Key.Namespace),
		"The first argument names the application. `sluice list -A` lists them; -n selects another namespace.")
}

// Which selects a Release or a Run by its number. The zero value selects all.
type Which struct {
	Release, Run int32
}

func (which Which) filter(work []*history.Work) []*history.Work {
	return slicesx.Filter(work, func(w *history.Work) bool {
		return which == Which{} || (w.Release != nil && w.Release.Spec.Number == which.Release) ||
			(w.Run != nil && w.Run.Spec.Number == which.Run)
	})
}

// Command returns a command line for the application, for use in hints.
func Command(app types.NamespacedName, verb string, args ...string) string {
	return strings.Join(slices.Concat([]string{"sluice", verb, app.Name}, args, []string{"-n", app.Namespace}), " ")
}

// SeeStatus is the hint for errors whose fix depends on the state of the application.
func SeeStatus(app types.NamespacedName) string {
	return fmt.Sprintf("`%s` shows its state.", Command(app, "status"))
}

func keyOf(r history.Records) types.NamespacedName {
	key := types.NamespacedName{Namespace: r.Application.Namespace, Name: r.Application.Name}
	if r.Pipeline != nil {
		key.Name = engine.PipelinePrefix + key.Name
	}
	return key
}

// newToken returns a random value for a request annotation. A new value makes a new request.
func newToken() string { return strings.ToLower(rand.Text()[:10]) }

func annotate(app *v1alpha1.Application, key, value string) {
	metav1.SetMetaDataAnnotation(&app.ObjectMeta, key, value)
}

// setUntil makes the next release pause after a step. With an empty step, it only removes an earlier request to pause.
func setUntil(app *v1alpha1.Application, step string) {
	delete(app.Annotations, v1alpha1.UntilAnnotation)
	if step != "" {
		annotate(app, v1alpha1.UntilAnnotation, step+"/"+newToken())
	}
}

func setRollbackRequest(app *v1alpha1.Application, to int32, token string) {
	annotate(app, v1alpha1.RollbackAnnotation, fmt.Sprintf("%d/%s", to, token))
}

func setRequestedBy(ctx context.Context, e *engine.Engine, app *v1alpha1.Application) {
	annotate(app, v1alpha1.RequestedByAnnotation, username(ctx, e))
}

// username returns the caller's name, or "" if the API server does not tell it.
func username(ctx context.Context, e *engine.Engine) string {
	user, _ := e.Session.Identity(ctx)
	return user.Username
}
