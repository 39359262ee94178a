package openshift

import (
	"fmt"
	"reflect"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"

	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/source"
	"sluice.dev/sluice/internal/workload/field"
)

const (
	buildGroup  = "build.openshift.io"
	imageGroup  = "image.openshift.io"
	accessGroup = "authorization.openshift.io"
)

var (
	routeKind   = schema.GroupKind{Group: "route.openshift.io", Kind: "Route"}
	imageStream = schema.GroupKind{Group: imageGroup, Kind: "ImageStream"}

	// groups are those of the kinds that older Templates write with apiVersion v1.
	groups = map[string]string{
		bundle.DeploymentConfig.Kind: bundle.DeploymentConfig.Group, routeKind.Kind: routeKind.Group,
		"BuildConfig": buildGroup, "Build": buildGroup,
		imageStream.Kind: imageGroup, "ImageStreamTag": imageGroup, "ImageStreamImport": imageGroup, "ImageStreamMapping": imageGroup,
		"Role": accessGroup, "RoleBinding": accessGroup, "ClusterRole": accessGroup, "ClusterRoleBinding": accessGroup,
	}
)

func regroup(object bundle.Object) {
	if group, moved := groups[object.GetKind()]; moved && object.GetAPIVersion() == "v1" {
		object.SetAPIVersion(group + "/v1")
	}
}

// Converted is a Template's objects in the kinds that a cluster has.
type Converted struct {
	Objects  []bundle.Object
	Hooks    []bundle.RolloutHook
	Warnings []string
	Problems problem.List
}

type converter struct {
	Converted
	written []bundle.Object
	images  map[string]string
}

func (c *converter) warn(object bundle.Object, format string, args ...any) {
	c.Warnings = append(c.Warnings, object.Ref().String()+": "+fmt.Sprintf(format, args...))
}

// Convert turns the objects, in place, whose kinds the cluster does not serve. Images are those that the user supplies.
func Convert(objects []bundle.Object, serves func(schema.GroupKind) bool, images map[string]string) Converted {
	c := converter{written: objects, images: images}
	for _, object := range objects {
		if !serves(imageStream) {
			c.supplyImages(object)
		}
		switch kind := object.Ref().GroupKind(); {
		case kind == bundle.Autoscaler && !serves(bundle.DeploymentConfig):
			if target := field.Get[map[string]any](object.Object, "spec.scaleTargetRef"); target["kind"] == bundle.DeploymentConfig.Kind {
				target["kind"], target["apiVersion"] = bundle.Deployment.Kind, "apps/v1"
			}
		case serves(kind):
		case kind.Group == buildGroup || kind.Group == imageGroup:
			c.warn(object, "skipped, as this cluster has no OpenShift builds or image streams")
			continue
		case kind == bundle.DeploymentConfig:
			c.deployment(object)
		case kind == routeKind:
			c.ingress(object)
		case kind.Group == accessGroup:
			access(object)
		}
		c.dropUnknownFields(object)
		c.Objects = append(c.Objects, object)
	}
	return c.Converted
}

// dropUnknownFields does what OpenShift does when it creates a Template's objects. An apply would refuse them.
func (c *converter) dropUnknownFields(object bundle.Object) {
	typed, err := scheme.Scheme.New(object.GroupVersionKind())
	if err != nil {
		return
	}
	if dropped := source.DropUnknown(object.Object, reflect.TypeOf(typed)); len(dropped) > 0 {
		c.warn(object, "left out, as Kubernetes has no such field: %s", strings.Join(dropped, ", "))
	}
}

// access turns OpenShift's older roles and bindings into those of RBAC.
func access(object bundle.Object) {
	object.SetAPIVersion(rbacv1.SchemeGroupVersion.String())
	role := field.Get[map[string]any](object.Object, "roleRef")
	if role == nil {
		return
	}
	kind := "ClusterRole"
	if role["kind"] == "Role" || field.Get[string](role, "namespace") != "" {
		kind = "Role"
	}
	object.Object["roleRef"] = map[string]any{"apiGroup": rbacv1.GroupName, "kind": kind, "name": role["name"]}
	subjects, _, _ := unstructured.NestedSlice(object.Object, "subjects")
	// Where there are names, OpenShift goes by them alone.
	if users, teams := field.All[string](object.Object, "userNames"), field.All[string](object.Object, "groupNames"); len(users)+len(teams) > 0 {
		subjects = nil
		for _, name := range users {
			subjects = append(subjects, map[string]any{"kind": rbacv1.UserKind, "name": name})
		}
		for _, name := range teams {
			subjects = append(subjects, map[string]any{"kind": rbacv1.GroupKind, "name": name})
		}
	}
	for _, subject := range subjects {
		if fields, ok := subject.(map[string]any); ok {
			fields["kind"] = strings.TrimPrefix(field.Get[string](fields, "kind"), "System")
		}
	}
	delete(object.Object, "userNames")
	delete(object.Object, "groupNames")
	if len(subjects) > 0 {
		object.Object["subjects"] = subjects
	}
}
