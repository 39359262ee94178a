package cluster

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/kube"
)

// Capabilities returns the cluster's version, and each kind that it has.
func (c *Cluster) Capabilities() (string, []schema.GroupVersionKind, error) {
	version, err := c.session.Discovery.ServerVersion()
	if err != nil {
		return "", nil, fmt.Errorf("asking the cluster for its version: %w", err)
	}
	if err := c.kinds.read(); err != nil {
		return "", nil, err
	}
	kinds := make([]schema.GroupVersionKind, len(c.kinds.served))
	for i, served := range c.kinds.served {
		kinds[i] = served.gvk
	}
	return version.GitVersion, kinds, nil
}

// Lookup returns an object, or with no name a list of them. What is not there is empty.
func (c *Cluster) Lookup(ctx context.Context, gvk schema.GroupVersionKind, namespace, name string) (map[string]any, error) {
	nothing := map[string]any{}
	k, served, err := c.kinds.exact(gvk)
	if !served {
		return nothing, err
	}
	if !k.namespaced {
		namespace = ""
	}
	client := c.session.Dynamic.Resource(k.resource).Namespace(namespace)
	if name == "" {
		list, err := client.List(ctx, metav1.ListOptions{})
		if err != nil {
			return nothing, ignore(err, apierrors.IsNotFound)
		}
		return list.UnstructuredContent(), nil
	}
	object, err := client.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return nothing, ignore(err, apierrors.IsNotFound)
	}
	return object.Object, nil
}

// Configuration returns a ConfigMap or Secret of the application's namespace, or nil, and watches it from then on.
func (c *Cluster) Configuration(ctx context.Context, kind schema.GroupKind, name string) (bundle.Object, error) {
	resource := "configmaps"
	if kind == bundle.Secret {
		resource = "secrets"
	}
	watch := watchOn(c, c.objects, kube.Query{Resource: corev1.SchemeGroupVersion.WithResource(resource), Namespace: c.Home().Name, Fields: "metadata.name=" + name}, kube.Raw)
	if err := watch.Load(ctx, name); err != nil {
		return bundle.Object{}, err
	}
	live, err := watch.Get(name)
	return bundle.Object{Unstructured: live}, err
}
