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

// uidMapping maps the UIDs in a fixture to the UIDs that the API server assigned to the restored objects.
type uidMapping map[types.UID]types.UID

func (uids uidMapping) apply(data []byte) []byte {
	for old, now := range uids {
		data = bytes.ReplaceAll(data, []byte(old), []byte(now))
	}
	return data
}

// restore copies a fixture's input files into the working directory, and creates its objects in the cluster.
func (n *namespace) restore(f fixture) {
	must(n.TB, os.CopyFS(n.Dir, os.DirFS(filepath.Join(f.dir, inputsDir))))
	uids := uidMapping{}
	n.inThisCluster(f, uids)
	for _, stored := range f.objects {
		withNewUIDs := decode[*unstructured.Unstructured](n.TB, uids.apply(encode(n.TB, stored)))
		uids[stored.GetUID()] = n.restoreObject(withNewUIDs, f.StagedTemplates[kindAndName(stored)])
	}
}

// restoreObject creates one object. stagedTemplate is nil unless that is a staged DaemonSet.
func (n *namespace) restoreObject(stored *unstructured.Unstructured, stagedTemplate json.RawMessage) types.UID {
	client := n.client(stored.GroupVersionKind(), authorOf(stored))
	object := withoutServerFields(stored)
	// A fixture has no ReplicaSets, and a paused Deployment would not create one.
	paused := object.GetLabels()[v1alpha1.PausedKey] != ""
	if paused {
		unstructured.RemoveNestedField(object.Object, "spec", "paused")
	}
	// A fixture has no pods either. The one node gets the updated pod, which stays when the template changes back.
	if stagedTemplate != nil {
		must(n.TB, unstructured.SetNestedMap(object.Object, decode[map[string]any](n.TB, stagedTemplate), "spec", "template"))
	}
	live, err := client.Create(n.TB.Context(), object, metav1.CreateOptions{})
	must(n.TB, err)
	if stagedTemplate != nil {
		n.Eventually("the updated pod is ready", func() bool { return n.Field(kindAndName(stored), ".status.numberReady") == "1" })
		n.replace(client, stored.GetName(), "/spec/template", decode[workload](n.TB, encode(n.TB, stored)).Spec.Template)
	}
	if paused {
		n.Kubectl("rollout", "status", kindAndName(stored))
		n.replace(client, stored.GetName(), "/spec/paused", encode(n.TB, true))
	}
	if stored.GroupVersionKind().Group == v1alpha1.GroupVersion.Group {
		live = n.restoreGeneration(client, stored, live)
		harness.Equal(n.Space, "the generation of "+kindAndName(stored), live.GetGeneration(), stored.GetGeneration())
		if status, ok := stored.Object["status"]; ok {
			live.Object["status"] = status
			live, err = client.UpdateStatus(n.TB.Context(), live, metav1.UpdateOptions{})
			must(n.TB, err)
		}
		assertPreserved(n.TB, kindAndName(stored)+" under the current CRD", encode(n.TB, stored), encode(n.TB, live), "metadata")
	}
	// Creating the object made this test the manager of all its fields, so restore the recorded managedFields last.
	n.replace(client, stored.GetName(), "/metadata/managedFields", encode(n.TB, stored.GetManagedFields()))
	return live.GetUID()
}

// authorOf returns the user to impersonate when creating an object. The admission policy accepts a Signal (an approval or
// rejection of a gate) only from the user that it names.
func authorOf(o *unstructured.Unstructured) rest.ImpersonationConfig {
	if o.GetKind() != v1alpha1.SignalKind {
		return rest.ImpersonationConfig{}
	}
	by, _, _ := unstructured.NestedString(o.Object, "spec", "by")
	groups, _, _ := unstructured.NestedStringSlice(o.Object, "spec", "groups")
	return rest.ImpersonationConfig{UserName: by, Groups: append(groups, adminGroup)}
}

// withoutServerFields returns a copy of the object without the fields that the cluster assigns.
func withoutServerFields(stored *unstructured.Unstructured) *unstructured.Unstructured {
	o := stored.DeepCopy()
	for _, path := range [][]string{
		{"metadata", "uid"},
		{"metadata", "resourceVersion"},
		{"metadata", "managedFields"},
		{"spec", "clusterIP"},
		{"spec", "clusterIPs"},
		{"status"},
		// The Deployment controller numbers the revisions from 1 again.
		{"metadata", "annotations", "deployment.kubernetes.io/revision"},
	} {
		unstructured.RemoveNestedField(o.Object, path...)
	}
	if (o.GetKind() == v1alpha1.ApplicationKind || o.GetKind() == v1alpha1.PipelineKind) && o.GetGeneration() > 1 {
		// Start with a different spec, so that the final patch in restoreGeneration increments the generation.
		_ = unstructured.SetNestedField(o.Object, int64(1000), "spec", "revisionHistoryLimit") // spec is a map
	}
	// A Release that has been promoted starts at its first step, for the same reason.
	steps, _, _ := unstructured.NestedStringSlice(o.Object, "spec", "steps")
	if o.GetKind() == v1alpha1.ReleaseKind && o.GetGeneration() > 1 {
		_ = unstructured.SetNestedField(o.Object, steps[0], "spec", "targetStep") // spec is a map
	}
	return o
}

// restoreGeneration patches an Application until it has its recorded generation. The generation cannot be set directly, and it
// must match because a digest in the Application's status covers it.
func (n *namespace) restoreGeneration(
	client dynamic.ResourceInterface, stored, live *unstructured.Unstructured,
) *unstructured.Unstructured {
	if stored.GetGeneration() == live.GetGeneration() {
		return live
	}
	for generation := live.GetGeneration(); generation < stored.GetGeneration()-1; generation++ {
		n.replace(client, stored.GetName(), "/spec/revisionHistoryLimit", encode(n.TB, generation+1000))
	}
	return n.replace(client, stored.GetName(), "/spec", encode(n.TB, stored.Object["spec"]))
}

func (n *namespace) replace(client dynamic.ResourceInterface, name, path string, value json.RawMessage) *unstructured.Unstructured {
	n.TB.Helper()
	patch := fmt.Appendf(nil, `[{"op": "add", "path": %q, "value": %s}]`, path, value)
	live, err := client.Patch(n.TB.Context(), name, types.JSONPatchType, patch, metav1.PatchOptions{})
	must(n.TB, err)
	return live
}
