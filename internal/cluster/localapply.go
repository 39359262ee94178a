package cluster

import (
	"fmt"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	kubemanagedfields "k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/openapi3"
	"k8s.io/kube-openapi/pkg/validation/spec"

	"sluice.dev/sluice/internal/builtin"
	"sluice.dev/sluice/internal/kube"
)

// localApplier works out the result of a server-side apply without sending it. It runs the API server's own field manager on
// the live object, with the OpenAPI schemas that the cluster publishes to every user.
//
// For example, if the manifest of a Deployment drops a variable, the result lacks it too, because managedFields shows that Sluice
// set it. The result keeps terminationMessagePath, which the API server has set. Validation and admission do not run.
type localApplier struct {
	openAPI openapi3.Root

	mu      sync.Mutex
	schemas map[schema.GroupVersion]groupSchemas
}

// groupSchemas describes the kinds of one API version.
type groupSchemas struct {
	types  kubemanagedfields.TypeConverter
	byKind map[string]*spec.Schema
}

func newLocalApplier(client discovery.DiscoveryInterface) *localApplier {
	return &localApplier{openAPI: openapi3.NewRoot(client.OpenAPIV3()), schemas: map[schema.GroupVersion]groupSchemas{}}
}

// apply returns the live object, which may be nil, and the object as an apply would leave it. Both are in the same canonical form.
// A manifest that does not match its schema gets the same error as from the API server.
func (a *localApplier) apply(object, live liveObject, manager string) (before, after liveObject, err error) {
	gvk := object.GroupVersionKind()
	schemas, err := a.schemasOf(gvk.GroupVersion())
	if err != nil {
		return nil, nil, err
	}
	types, kindSchema := schemas.types, schemas.byKind[gvk.Kind]
	if kindSchema == nil {
		types = kubemanagedfields.NewDeducedTypeConverter()
	}
	var scheme oneVersion
	fieldManager, err := kubemanagedfields.NewDefaultCRDFieldManager(types, scheme, scheme, scheme, gvk, gvk.GroupVersion(), "", nil)
	if err != nil {
		return nil, nil, err
	}
	before = inOneVersion(live, gvk)
	applied, err := fieldManager.Apply(before.DeepCopy(), object.DeepCopy(), manager, true)
	if err != nil && strings.HasPrefix(err.Error(), kube.SchemaErrorPrefix) {
		return nil, nil, &apierrors.StatusError{ErrStatus: metav1.Status{Code: http.StatusInternalServerError, Message: err.Error()}}
	}
	after, isUnstructured := applied.(liveObject)
	if err != nil || !isUnstructured {
		return nil, nil, fmt.Errorf("comparing %s %s with its manifest: %w", gvk.Kind, object.GetName(), err)
	}
	if kind, isBuiltIn := builtin.Lookup(gvk); isBuiltIn {
		normalizeBuiltIn(kind.Type, before, after)
	} else {
		fillSchemaDefaults(before.Object, kindSchema)
		fillSchemaDefaults(after.Object, kindSchema)
	}
	return before, after, nil
}

// schemasOf returns no schemas for an API version that the cluster does not describe, such as one whose CRD is not applied yet.
func (a *localApplier) schemasOf(gv schema.GroupVersion) (groupSchemas, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if schemas, loaded := a.schemas[gv]; loaded {
		return schemas, nil
	}
	schemas, err := a.readSchemas(gv)
	if err != nil {
		return groupSchemas{}, fmt.Errorf("reading the cluster's OpenAPI schemas for %s: %w", gv, err)
	}
	a.schemas[gv] = schemas
	return schemas, nil
}

func (a *localApplier) readSchemas(gv schema.GroupVersion) (groupSchemas, error) {
	published, err := a.openAPI.GroupVersions()
	if err != nil || !slices.Contains(published, gv) {
		return groupSchemas{}, err
	}
	document, err := a.openAPI.GVSpec(gv)
	if err != nil || document.Components == nil {
		return groupSchemas{}, err
	}
	types, err := kubemanagedfields.NewTypeConverter(document.Components.Schemas, false)
	return groupSchemas{types: types, byKind: schemasByKind(document.Components.Schemas, gv)}, err
}

func schemasByKind(schemas map[string]*spec.Schema, gv schema.GroupVersion) map[string]*spec.Schema {
	byKind := map[string]*spec.Schema{}
	for _, s := range schemas {
		var kinds []metav1.GroupVersionKind
		_ = s.Extensions.GetObject("x-kubernetes-group-version-kind", &kinds) // Only the schemas of kinds have it.
		for _, kind := range kinds {
			if kind.Group == gv.Group && kind.Version == gv.Version {
				byKind[kind.Kind] = s
			}
		}
	}
	return byKind
}

// inOneVersion returns a copy of a live object whose managedFields all claim the given version, since only the API server can
// convert between versions. If live is nil, it returns an empty object.
func inOneVersion(live liveObject, gvk schema.GroupVersionKind) liveObject {
	object := &unstructured.Unstructured{}
	if live != nil {
		object = live.DeepCopy()
	}
	object.SetGroupVersionKind(gvk)
	entries := object.GetManagedFields()
	for i := range entries {
		entries[i].APIVersion = gvk.GroupVersion().String()
	}
	object.SetManagedFields(entries)
	return object
}

// oneVersion is the scheme that the field manager needs, for unstructured objects that all have the same version.
type oneVersion struct{}

func (oneVersion) Default(runtime.Object) {}

func (oneVersion) New(gvk schema.GroupVersionKind) (runtime.Object, error) {
	return inOneVersion(nil, gvk), nil
}

func (oneVersion) ConvertToVersion(object runtime.Object, _ runtime.GroupVersioner) (runtime.Object, error) {
	return object, nil
}

func (oneVersion) Convert(in, out, _ any) error {
	return fmt.Errorf("cannot convert %s to %s", reflect.TypeOf(in), reflect.TypeOf(out))
}

func (oneVersion) ConvertFieldLabel(_ schema.GroupVersionKind, label, value string) (string, string, error) {
	return label, value, nil
}
