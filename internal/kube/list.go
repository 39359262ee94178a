package kube

import (
	"context"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/client-go/kubernetes/scheme"
)

// ByName is the start of a field selector for one object.
const ByName = "metadata.name="

// Query selects objects of one resource. Namespace is empty for a cluster-scoped resource.
type Query struct {
	Resource  schema.GroupVersionResource
	Namespace string
	// Labels is a label selector, such as "app=web".
	Labels string
	// Fields is a field selector, such as "metadata.name=web".
	Fields string
	// AllNamespaces selects a namespaced resource in all namespaces. The objects are then keyed by "namespace/name".
	AllNamespaces bool
	// OftenDenied means that many users may not list the objects. A Watch then asks again only once a minute.
	OftenDenied bool
	// WakeByParent makes a SharedWatch wake only the sessions that have called WakeFor with the Parent of the changed object.
	WakeByParent bool
	// Filter is applied by the client, for a field that the API server cannot select by.
	Filter Filter
}

// Filter keeps the objects in which a field of the spec has a value. The field must be immutable. The zero Filter keeps all.
type Filter struct{ SpecField, Value string }

func (f Filter) keeps(object *unstructured.Unstructured) bool {
	if f.SpecField == "" {
		return true
	}
	value, _, _ := unstructured.NestedString(object.Object, "spec", f.SpecField)
	return value == f.Value
}

// listResult is the outcome of reading the objects of a Query once.
type listResult struct {
	objects []unstructured.Unstructured
	// version is the resourceVersion to watch from. It is empty if the objects could not be listed.
	version string
	// notServed is true if the cluster does not have the resource, for example because its CRD is not installed yet.
	notServed bool
	// listDenied is the error of the list request, if listing is not allowed.
	listDenied error
	// getDenied holds the error for each named object that may not be read either.
	getDenied map[string]error
}

// list reads the objects of a query with a consistent read. If listing is not allowed, it gets the named objects one by one.
func (c *Connection) list(ctx context.Context, q Query, names []string) (listResult, error) {
	client := c.Dynamic.Resource(q.Resource).Namespace(q.Namespace)
	list, err := c.listObjects(ctx, q)
	switch {
	case err == nil:
		list.objects = slices.DeleteFunc(list.objects, func(object unstructured.Unstructured) bool { return !q.Filter.keeps(&object) })
		return list, nil
	case apierrors.IsNotFound(err):
		return listResult{notServed: true}, nil
	case !isNotAllowed(err):
		return listResult{}, err
	}
	result := listResult{listDenied: err, getDenied: map[string]error{}}
	for _, name := range names {
		object, err := client.Get(ctx, name, metav1.GetOptions{})
		switch {
		case err == nil:
			result.objects = append(result.objects, *object)
		case apierrors.IsForbidden(err):
			result.getDenied[name] = err
		case !apierrors.IsNotFound(err):
			return listResult{}, err
		}
	}
	return result, nil
}

// listObjects sends a list request. The dynamic client would parse the response four times, which for a thousand
// applications takes longer than everything else that `sluice list` does.
func (c *Connection) listObjects(ctx context.Context, q Query) (listResult, error) {
	root := "/apis"
	if q.Resource.Group == "" {
		root = "/api"
	}
	response := c.Core.RESTClient().Get().AbsPath(root, q.Resource.Group, q.Resource.Version).
		NamespaceIfScoped(q.Namespace, q.Namespace != "").Resource(q.Resource.Resource).
		VersionedParams(&metav1.ListOptions{LabelSelector: q.Labels, FieldSelector: q.Fields}, scheme.ParameterCodec).
		SetHeader("Accept", runtime.ContentTypeJSON).Do(ctx)
	if err := response.Error(); err != nil {
		return listResult{}, err
	}
	var list struct {
		metav1.TypeMeta `json:",inline"`
		Metadata        metav1.ListMeta  `json:"metadata"`
		Items           []map[string]any `json:"items"`
	}
	body, _ := response.Raw() // its error was checked above
	if err := utiljson.Unmarshal(body, &list); err != nil {
		return listResult{}, fmt.Errorf("reading the list of %s: %w", q.Resource.Resource, err)
	}
	result := listResult{objects: make([]unstructured.Unstructured, len(list.Items)), version: list.Metadata.ResourceVersion}
	for i, item := range list.Items {
		object := &result.objects[i]
		object.Object = item
		// The items of a built-in kind have no type of their own.
		if object.GetKind() == "" {
			object.SetAPIVersion(list.APIVersion)
			object.SetKind(strings.TrimSuffix(list.Kind, "List"))
		}
	}
	return result, nil
}

// isNotAllowed reports whether RBAC forbids a verb, or the resource does not support it.
func isNotAllowed(err error) bool {
	return apierrors.IsForbidden(err) || apierrors.IsMethodNotSupported(err)
}
