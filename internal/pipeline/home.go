package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/kube"
	"sluice.dev/sluice/internal/problem"
)

// encodeHome returns the value of v1alpha1.PipelineHomeAnnotation. A context may contain slashes, and a namespace may not.
func encodeHome(namespace, kubeContext string) string {
	if kubeContext == "" {
		return namespace
	}
	return namespace + "/" + kubeContext
}

// Home is where a pipeline's records are. Context is empty if that is the cluster in which the search began.
type Home struct {
	Connection         *kube.Connection
	Context, Namespace string
}

// FindHome returns the home of the pipeline that releases to an Application. For an address with no context, config must connect to
// the Application's own cluster.
//
// It looks in that cluster, and then in the context that the Application names. Anyone who can edit the Application can name any
// context, so a pipeline is only accepted if it has recorded this namespace and cluster for that target.
func FindHome(ctx context.Context, config Config, app *v1alpha1.Application) (Home, error) {
	target := app.Annotations[v1alpha1.PipelineAnnotation]
	namespace, kubeContext, _ := strings.Cut(app.Annotations[v1alpha1.PipelineHomeAnnotation], "/")
	clusters := NewClusters(app.Name, config)
	own, here, err := clusters.Reach(ctx, v1alpha1.TargetAddress{Namespace: app.Namespace})
	if err != nil {
		return Home{}, err
	}
	home := Home{Connection: own, Namespace: cmp.Or(namespace, app.Namespace)}
	hasTarget := func() (bool, error) {
		ctx, cancel := context.WithTimeout(ctx, healthTimeout)
		defer cancel()
		key := types.NamespacedName{Namespace: home.Namespace, Name: app.Name}
		r, err := engine.New(ctx, home.Connection, key, config.Options(engine.Options{})).Store.Read(ctx)
		address, found := r.Releases.AddressOf(target)
		return found && r.Pipeline != nil && address.Namespace == app.Namespace && SameCluster(address.Cluster, here), err
	}
	found, err := hasTarget()
	if !found && kubeContext != "" {
		home.Context = kubeContext
		// The home's name is not known. Error messages put Name after "the target", so they say "the target that is its home".
		address := v1alpha1.TargetAddress{Name: "that is its home", Context: kubeContext, Namespace: home.Namespace}
		if home.Connection, _, err = clusters.Reach(ctx, address); err == nil {
			found, err = hasTarget()
		}
	}
	switch {
	case found:
		return home, nil
	case err != nil:
		return Home{}, err
	}
	return Home{}, problem.New(
		fmt.Sprintf("namespace %.63q has no pipeline %s that releases to this application", home.Namespace, app.Name),
		"The pipeline may have been deleted. If its home is in another cluster, run `sluice ui` with the --context of that cluster.")
}
