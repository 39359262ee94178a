package cluster

import (
	"context"
	"encoding/json"
	"fmt"
	"path"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"sluice.dev/sluice/internal/kube"
	"sluice.dev/sluice/internal/workload/field"
	"sluice.dev/sluice/pkg/readiness"
)

const (
	// definitionTTL is how long a controller takes, at most, to notice that someone else has changed a CRD.
	definitionTTL = 10 * time.Minute
	// definitionRetry is how long a definition that could not be read is not asked for again.
	definitionRetry = 10 * time.Second
)

// definitionKey includes hasStatus so that a CRD that gains a status subresource is read again at once.
type definitionKey struct {
	gvk       schema.GroupVersionKind
	hasStatus bool
}

// localDefinition is a definition that is not shared with other applications. It comes either from the watch on one of the
// application's own CRDs, and then has that CRD's resourceVersion, or from discovery alone, and then has a retryAt.
type localDefinition struct {
	*readiness.Definition
	resourceVersion string
	retryAt         time.Time
}

// definitionFor returns what an object's CRD declares about readiness, or nil if that could not change the verdict.
func (c *objectCache) definitionFor(ctx context.Context, live liveObject) *readiness.Definition {
	if !readiness.UsesDefinition(live) {
		return nil
	}
	kind, known, _ := c.kinds.anyVersion(live.GroupVersionKind())
	if !known {
		return nil
	}
	return c.definitionOf(ctx, kind, live)
}

// kindHasNoStatus reports whether the object's kind has no status to wait for.
func (c *objectCache) kindHasNoStatus(ctx context.Context, kind kindInfo, live liveObject) bool {
	if kind.hasStatus && !readiness.UsesDefinition(live) {
		return false
	}
	return !c.definitionOf(ctx, kind, live).ReportsReadiness()
}

// definitionOf returns the definition of a live object's kind. If it cannot be read, the result only knows what discovery shows.
func (c *objectCache) definitionOf(ctx context.Context, kind kindInfo, live liveObject) *readiness.Definition {
	if c.kinds.definitions == nil {
		c.kinds.definitions = map[schema.GroupVersionKind]localDefinition{}
	}
	local := c.kinds.definitions[kind.gvk]
	if crd := c.ownCRD(ctx, kind); crd != nil {
		if local.resourceVersion != crd.GetResourceVersion() {
			local = localDefinition{Definition: readiness.DefinitionOf(crd, kind.gvk.Version), resourceVersion: crd.GetResourceVersion()}
			c.kinds.definitions[kind.gvk] = local
		}
		if local.Definition != nil {
			return local.Definition
		}
	}
	if time.Now().Before(local.retryAt) {
		return local.Definition
	}
	definition, err := kube.Memoize(c.session.Connection, definitionKey{kind.gvk, kind.hasStatus}, definitionTTL,
		func() (*readiness.Definition, error) { return readDefinition(ctx, c.session.Connection, kind, live) })
	if err != nil {
		// After a temporary error, the object is waited for as if it had a status.
		definition = readiness.NewDefinition(nil, kind.hasStatus || !isForbiddenOrNotFound(err), nil)
		c.kinds.definitions[kind.gvk] = localDefinition{Definition: definition, retryAt: time.Now().Add(definitionRetry)}
	}
	return definition
}

// ownCRD returns a kind's live CRD if it is one of the application's objects, which a release may change at any moment.
func (c *objectCache) ownCRD(ctx context.Context, kind kindInfo) liveObject {
	ref := kind.crdRef()
	if !c.shared[ref] {
		return nil
	}
	crd, _ := c.liveCRD(ctx, ref.Name) // After an error, the caller reads the definition in another way.
	return crd
}

// readDefinition reads a kind's CRD. Few ServiceAccounts may do that, and an aggregated API has none. It then takes the schema
// from the OpenAPI document, which every user may read, and the printer columns from the object in the form of a Table.
func readDefinition(ctx context.Context, c *kube.Connection, kind kindInfo, live liveObject) (*readiness.Definition, error) {
	crd, err := c.Dynamic.Resource(crdResource).Get(ctx, kind.resource.GroupResource().String(), metav1.GetOptions{})
	if err != nil && !isForbiddenOrNotFound(err) {
		return nil, err
	}
	if err == nil {
		if definition := readiness.DefinitionOf(crd, kind.gvk.Version); definition != nil {
			return definition, nil
		}
	}
	columns, err := readColumns(ctx, c, kind, live)
	if err != nil {
		return nil, err
	}
	objectSchema, err := readOpenAPISchema(ctx, c, kind.gvk)
	if err != nil {
		return nil, err
	}
	return readiness.NewDefinition(objectSchema, kind.hasStatus, columns), nil
}

func readOpenAPISchema(ctx context.Context, c *kube.Connection, gvk schema.GroupVersionKind) (map[string]any, error) {
	body, err := c.Core.RESTClient().Get().AbsPath("/openapi/v3/apis", gvk.Group, gvk.Version).
		SetHeader("Accept", "application/json").DoRaw(ctx)
	if err != nil {
		return nil, err
	}
	var document struct {
		Components struct{ Schemas map[string]map[string]any }
	}
	if err := json.Unmarshal(body, &document); err != nil {
		return nil, err
	}
	for _, candidate := range document.Components.Schemas {
		for _, described := range field.All[map[string]any](candidate, "x-kubernetes-group-version-kind") {
			if described["group"] == gvk.Group && described["version"] == gvk.Version && described["kind"] == gvk.Kind {
				return candidate, nil
			}
		}
	}
	// The API server publishes a new CRD's schema a moment after it starts to serve the kind.
	return nil, fmt.Errorf("the OpenAPI document does not describe %s", gvk)
}

// columnPathPrefix starts the description that the API server gives a printer column that has none. The column's path follows.
const columnPathPrefix = "Custom resource definition column (in JSONPath format): "

func readColumns(ctx context.Context, c *kube.Connection, kind kindInfo, live liveObject) ([]readiness.Column, error) {
	prefix := path.Join("/apis", kind.gvk.Group, kind.gvk.Version)
	if kind.namespaced {
		prefix = path.Join(prefix, "namespaces", live.GetNamespace())
	}
	body, err := c.Core.RESTClient().Get().AbsPath(prefix, kind.resource.Resource).
		Param("fieldSelector", kube.ByName+live.GetName()).Param("includeObject", string(metav1.IncludeNone)).
		SetHeader("Accept", "application/json;as=Table;v=v1;g=meta.k8s.io,application/json").DoRaw(ctx)
	if err != nil {
		return nil, err
	}
	var table metav1.Table
	if err := json.Unmarshal(body, &table); err != nil {
		return nil, err
	}
	columns := make([]readiness.Column, len(table.ColumnDefinitions))
	for i, column := range table.ColumnDefinitions {
		columns[i].Name = column.Name
		if jsonPath, ok := strings.CutPrefix(column.Description, columnPathPrefix); ok {
			columns[i].JSONPath = jsonPath
		}
	}
	return columns, nil
}
