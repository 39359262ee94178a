package compat

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/test/harness"
)

// newUIDs maps the UIDs of a fixture to those that the API server has given since.
type newUIDs map[types.UID]types.UID

func (uids newUIDs) apply(data []byte) []byte {
	for old, now := range uids {
		data = bytes.ReplaceAll(data, []byte(old), []byte(now))
	}
	return data
}

// restore puts a fixture's files into the folder, and its objects into the cluster.
func (n *namespace) restore(f fixture) {
	check(n.TB, os.CopyFS(n.Dir, os.DirFS(filepath.Join(f.folder, inputsFolder))))
	uids := newUIDs{}
	for _, stored := range f.objects {
		uids[stored.GetUID()] = n.restoreObject(decode[*unstructured.Unstructured](n.TB, uids.apply(encode(n.TB, stored))))
	}
}

func (n *namespace) restoreObject(stored *unstructured.Unstructured) types.UID {
	client := n.client(stored.GroupVersionKind(), authorOf(stored))
	live, err := client.Create(n.TB.Context(), creatable(stored), metav1.CreateOptions{})
	check(n.TB, err)
	if stored.GroupVersionKind().Group == v1alpha1.GroupVersion.Group {
		live = n.restoreGeneration(client, stored, live)
		harness.Equal(n.Space, "the generation of "+nameOf(stored), live.GetGeneration(), stored.GetGeneration())
		if status, ok := stored.Object["status"]; ok {
			live.Object["status"] = status
			live, err = client.UpdateStatus(n.TB.Context(), live, metav1.UpdateOptions{})
			check(n.TB, err)
		}
		keeps(n.TB, nameOf(stored)+" under today's CRD", encode(n.TB, stored), encode(n.TB, live), "metadata")
	}
	// Creating an object takes all its fields, so the managers get theirs back last.
	n.replace(client, stored.GetName(), "/metadata/managedFields", encode(n.TB, stored.GetManagedFields()))
	return live.GetUID()
}

// authorOf returns who may create an object: the admission policy takes a Signal only from its signer.
func authorOf(o *unstructured.Unstructured) rest.ImpersonationConfig {
	if o.GetKind() != v1alpha1.SignalKind {
		return rest.ImpersonationConfig{}
	}
	by, _, _ := unstructured.NestedString(o.Object, "spec", "by")
	groups, _, _ := unstructured.NestedStringSlice(o.Object, "spec", "groups")
	return rest.ImpersonationConfig{UserName: by, Groups: append(groups, administrators)}
}

// creatable returns the object without what a cluster assigns.
func creatable(stored *unstructured.Unstructured) *unstructured.Unstructured {
	o := stored.DeepCopy()
	for _, path := range [][]string{
		{"metadata", "uid"},
		{"metadata", "resourceVersion"},
		{"metadata", "managedFields"},
		{"spec", "clusterIP"},
		{"spec", "clusterIPs"},
		{"status"},
		// The Deployment's controller counts from 1 again.
		{"metadata", "annotations", "deployment.kubernetes.io/revision"},
	} {
		unstructured.RemoveNestedField(o.Object, path...)
	}
	if o.GetKind() == v1alpha1.ApplicationKind && o.GetGeneration() > 1 {
		// The last edit of restoreGeneration must be a change.
		_ = unstructured.SetNestedField(o.Object, "1ms", "spec", "timeout") // spec is a map
	}
	return o
}

// restoreGeneration edits an Application until it has its generation again, which its status holds in a digest.
func (n *namespace) restoreGeneration(client dynamic.ResourceInterface, stored, live *unstructured.Unstructured) *unstructured.Unstructured {
	if stored.GetGeneration() == live.GetGeneration() {
		return live
	}
	for generation := live.GetGeneration(); generation < stored.GetGeneration()-1; generation++ {
		n.replace(client, stored.GetName(), "/spec/timeout", encode(n.TB, fmt.Sprint(generation, "h")))
	}
	return n.replace(client, stored.GetName(), "/spec", encode(n.TB, stored.Object["spec"]))
}

func (n *namespace) replace(client dynamic.ResourceInterface, name, path string, value json.RawMessage) *unstructured.Unstructured {
	n.TB.Helper()
	patch := fmt.Appendf(nil, `[{"op": "add", "path": %q, "value": %s}]`, path, value)
	live, err := client.Patch(n.TB.Context(), name, types.JSONPatchType, patch, metav1.PatchOptions{})
	check(n.TB, err)
	return live
}
