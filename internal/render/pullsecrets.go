package render

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/source/image"
	"sluice.dev/sluice/internal/workload/field"
)

// keyring returns the credentials of the image pull Secrets that the pods and their ServiceAccounts name.
//
// The kubelet uses only those of one pod. Here the application's pods share them, because a digest is the same whoever reads it,
// and a node may have credentials of its own that Sluice cannot see.
func (r Request) keyring(ctx context.Context, objects []bundle.Object) image.Keyring {
	var secrets, serviceAccounts []bundle.Ref
	add := func(refs *[]bundle.Ref, kind, namespace string, names ...string) {
		for _, name := range names {
			if ref := (bundle.Ref{Kind: kind, Namespace: namespace, Name: name}); !slices.Contains(*refs, ref) {
				*refs = append(*refs, ref)
			}
		}
	}
	for _, object := range objects {
		namespace := cmp.Or(object.GetNamespace(), r.Namespace)
		if object.Ref().GroupKind() == bundle.ServiceAccount {
			add(&serviceAccounts, bundle.ServiceAccount.Kind, namespace, object.GetName())
		}
		if len(image.Containers(object)) == 0 {
			continue
		}
		// A custom resource may have these fields at any depth. serviceAccount is the deprecated name of serviceAccountName.
		for _, fields := range nestedMaps(object.Object["spec"]) {
			add(&secrets, bundle.Secret.Kind, namespace, field.All[string](fields, "imagePullSecrets.name")...)
			name := cmp.Or(field.Get[string](fields, "serviceAccountName"), field.Get[string](fields, "serviceAccount"), "default")
			add(&serviceAccounts, bundle.ServiceAccount.Kind, namespace, name)
		}
	}
	for _, ref := range serviceAccounts {
		for _, serviceAccount := range r.writtenAndLive(ctx, objects, ref) {
			add(&secrets, bundle.Secret.Kind, ref.Namespace, field.All[string](serviceAccount.Object, "imagePullSecrets.name")...)
		}
	}
	var keyring image.Keyring
	for _, ref := range secrets {
		for _, secret := range r.writtenAndLive(ctx, objects, ref) {
			keyring = append(keyring, image.ParsePullSecret(bundle.SecretBytes(secret))...)
		}
	}
	return keyring
}

// writtenAndLive returns an object as the source defines it, and then as the cluster has it: a controller may have added to it.
func (r Request) writtenAndLive(ctx context.Context, objects []bundle.Object, ref bundle.Ref) (found []*unstructured.Unstructured) {
	for _, object := range objects {
		if refIn(r.Namespace, object) == ref {
			found = append(found, object.Unstructured)
		}
	}
	return append(found, r.liveObject(ctx, ref))
}

// nestedMaps returns every map in a JSON value, in a fixed order.
func nestedMaps(value any) (found []map[string]any) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			found = append(found, nestedMaps(item)...)
		}
	case map[string]any:
		found = append(found, value)
		for _, key := range slices.Sorted(maps.Keys(value)) {
			found = append(found, nestedMaps(value[key])...)
		}
	}
	return found
}
