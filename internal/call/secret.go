package call

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"sluice.dev/sluice/internal/bundle"
)

// secret holds the headers that must not be shown.
type secret struct {
	headers map[string]string
	mask    bundle.Mask
}

func (c *Caller) secretOf(ctx context.Context, order Order) (secret, error) {
	name := order.Call.Secret
	if name == "" {
		return secret{}, nil
	}
	object, bundled := order.Bundle.Get(bundle.Ref{Kind: bundle.Secret.Kind, Namespace: order.Namespace, Name: name})
	if !bundled {
		var err error
		object.Unstructured, err = c.session.Dynamic.Resource(corev1.SchemeGroupVersion.WithResource("secrets")).Namespace(order.Namespace).Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return secret{}, fmt.Errorf("reading its secretRef: %w", err)
		}
	}
	data := bundle.SecretBytes(object.Unstructured)
	headers, words := map[string]string{}, map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(data)) {
		// A value from a file usually ends in a newline.
		value := strings.TrimSpace(string(data[key]))
		if !httpguts.ValidHeaderFieldName(key) || !httpguts.ValidHeaderFieldValue(value) {
			return secret{}, fmt.Errorf("key %s of secret %s is not a header: its value must have one line", key, name)
		}
		headers[key] = value
		// A server that repeats a token leaves out the "Bearer" before it.
		words[key] = value[strings.LastIndexByte(value, ' ')+1:]
	}
	tokens := bundle.StandIn(bundle.Ref{Kind: bundle.Secret.Kind}, "v1")
	err := unstructured.SetNestedStringMap(tokens.Object, words, "stringData")
	return secret{headers: headers, mask: bundle.NewMask([]bundle.Object{object, tokens})}, err
}
