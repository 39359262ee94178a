package main

import (
	"context"
	"fmt"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/restmapper"
	"sigs.k8s.io/yaml"
)

const documentSeparator = "\n---\n"

// createAll stands in for kubectl, which `up` does without. It skips what exists, so it can be retried.
func createAll(ctx context.Context, client kubernetes.Interface, manifests string) error {
	groups, err := restmapper.GetAPIGroupResources(client.Discovery())
	if err != nil {
		return fmt.Errorf("list the cluster's kinds: %w", err)
	}
	mapper := restmapper.NewDiscoveryRESTMapper(groups)
	for document := range strings.SplitSeq(manifests, documentSeparator) {
		var object unstructured.Unstructured
		body, err := yaml.YAMLToJSON([]byte(document))
		if err == nil {
			err = object.UnmarshalJSON(body)
		}
		if err != nil {
			return fmt.Errorf("read a manifest: %w", err)
		}
		kind, root := object.GroupVersionKind(), "/apis"
		mapping, err := mapper.RESTMapping(kind.GroupKind(), kind.Version)
		if err != nil {
			return fmt.Errorf("find the kind of %s: %w", object.GetName(), err)
		}
		if kind.Group == "" {
			root = "/api"
		}
		err = client.CoreV1().RESTClient().Post().AbsPath(root, object.GetAPIVersion()).
			NamespaceIfScoped(object.GetNamespace(), object.GetNamespace() != "").Resource(mapping.Resource.Resource).
			SetHeader("Content-Type", runtime.ContentTypeJSON).Body(body).Do(ctx).Error()
		if err != nil && !apierrors.IsAlreadyExists(err) {
			return fmt.Errorf("create the %s %s: %w", kind.Kind, object.GetName(), err)
		}
	}
	return nil
}
