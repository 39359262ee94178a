package cluster

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/problem"
)

// Resolve gives each object and hook the namespace that it will live in, as kubectl would, and makes a bundle of them.
// Objects of unknown kinds are reported, and stay in the bundle so that what names them is not reported too.
func (c *Cluster) Resolve(objects []bundle.Object, extras bundle.Extras, namespace string) (bundle.Bundle, problem.List, error) {
	resolved := slices.Concat(objects, extras.Hooks)
	c.Expect(resolved)
	if err := c.kinds.read(); err != nil {
		return bundle.Bundle{}, nil, err
	}
	var problems problem.List
	for i, object := range resolved {
		k, ok, err := c.kinds.exact(object.GroupVersionKind())
		if err != nil {
			return bundle.Bundle{}, nil, err
		}
		// A hook that never runs may be of any kind.
		if !ok && i < len(objects) {
			problems = append(problems, c.unknownKind(object))
		}
		wanted := object.GetNamespace()
		if ok && !k.namespaced {
			wanted = ""
		} else if wanted == "" {
			wanted = namespace
		}
		if wanted != object.GetNamespace() {
			resolved[i].Unstructured = object.DeepCopy()
			resolved[i].SetNamespace(wanted)
		}
	}
	c.Expect(resolved)
	b, duplicates := bundle.New(resolved[:len(objects)])
	b.Extras = extras
	if len(extras.Hooks) > 0 {
		b.Hooks = resolved[len(objects):]
	}
	return b, append(problems, duplicates...), nil
}

func (c *Cluster) unknownKind(object bundle.Object) problem.Problem {
	gvk := object.GroupVersionKind()
	cause := fmt.Sprintf("unknown kind: the cluster has no %s in %s", gvk.Kind, object.GetAPIVersion())
	var siblings []string
	for _, served := range c.kinds.served {
		if served.gvk.Kind == gvk.Kind {
			return object.Problem("apiVersion", cause, fmt.Sprintf("It has one in %s: use that apiVersion, or install the kind's CRD.", served.gvk.GroupVersion()))
		}
		if served.gvk.Group == gvk.Group {
			siblings = append(siblings, served.gvk.Kind)
		}
	}
	if nearest := problem.Nearest(gvk.Kind, siblings); nearest != "" {
		return object.Problem("kind", cause, fmt.Sprintf("Did you mean %s?", nearest))
	}
	return object.Problem("kind", cause, "Check the spelling; or install its CRD, or add the CRD to these files.")
}

// Named returns a stand-in for the object that KIND/NAME names. It takes kubectl's plurals and short names.
func (c *Cluster) Named(text, namespace string) (bundle.Object, error) {
	name, err := bundle.ParseName(text)
	if err != nil {
		return bundle.Object{}, problem.New(err.Error(), "Name objects as in deployment/web, or select them with -l or -f.")
	}
	k, err := c.kinds.called(name.Kind, name.Group)
	if err != nil {
		return bundle.Object{}, err
	}
	return k.standIn(namespace, name.Name), nil
}

func (k *kinds) called(word, group string) (kind, error) {
	if err := k.read(); err != nil {
		return kind{}, err
	}
	var words []string
	for _, served := range slices.AppendSeq(slices.Clone(k.served), maps.Values(k.bundled)) {
		if slices.Contains(served.aliases, strings.ToLower(word)) && (group == "" || strings.EqualFold(group, served.gvk.Group)) {
			return served, nil
		}
		words = append(words, served.aliases[0])
	}
	fix := "`kubectl api-resources` lists the kinds that it has."
	if nearest := problem.Nearest(word, words); nearest != "" && group == "" {
		fix = fmt.Sprintf("Did you mean %s?", nearest)
	}
	return kind{}, problem.New(fmt.Sprintf("the cluster has no kind %q", strings.TrimSuffix(word+"."+group, ".")), fix)
}

// derived are kinds that copy the labels of what they are made from, and have no readiness of their own.
var derived = []schema.GroupKind{{Kind: "Endpoints"}, {Kind: "Event"}, {Group: "events.k8s.io", Kind: "Event"}}

// Selected returns stand-ins for a namespace's objects that match a label
// selector. It leaves out those whose controller matches too: a Deployment's
// pods come and go, and it answers for them.
func (c *Cluster) Selected(ctx context.Context, selector, namespace string) ([]bundle.Object, error) {
	if err := c.kinds.read(); err != nil {
		return nil, err
	}
	var searched []kind
	for gk, versions := range c.kinds.byKind {
		if k := versions[0]; k.namespaced && k.listable && !slices.Contains(derived, gk) {
			searched = append(searched, k)
		}
	}
	lists := make([][]metav1.PartialObjectMetadata, len(searched))
	listing := limited()
	for i, k := range searched {
		listing.Go(func() error {
			list, err := c.session.Metadata.Resource(k.resource).Namespace(namespace).List(ctx, metav1.ListOptions{LabelSelector: selector})
			if err == nil {
				lists[i] = list.Items
			} else if !apierrors.IsForbidden(err) && !apierrors.IsNotFound(err) {
				return fmt.Errorf("listing %s: %w", k.resource.Resource, err)
			}
			return nil
		})
	}
	if err := listing.Wait(); err != nil {
		return nil, err
	}
	matched := map[string]bool{}
	for _, item := range slices.Concat(lists...) {
		matched[string(item.UID)] = true
	}
	var objects []bundle.Object
	for i, list := range lists {
		for _, item := range list {
			if owner := metav1.GetControllerOf(&item); item.DeletionTimestamp == nil && (owner == nil || !matched[string(owner.UID)]) {
				objects = append(objects, searched[i].standIn(namespace, item.Name))
			}
		}
	}
	return objects, nil
}

func (k kind) standIn(namespace, name string) bundle.Object {
	if !k.namespaced {
		namespace = ""
	}
	return bundle.StandIn(bundle.Ref{Group: k.gvk.Group, Kind: k.gvk.Kind, Namespace: namespace, Name: name}, k.gvk.Version)
}

func standIns(refs []bundle.Ref) []bundle.Object {
	objects := make([]bundle.Object, len(refs))
	for i, ref := range refs {
		objects[i] = bundle.StandIn(ref, "")
	}
	return objects
}
