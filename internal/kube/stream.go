package kube

import (
	"context"
	"iter"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/json"
)

// changes yields each change after a resourceVersion, and whether it is a deletion, until the watch ends for whatever reason.
// It decodes the stream itself: the dynamic client goes over each event four times, which is a fifth of all that a driver does.
func (c *Connection) changes(ctx context.Context, q Query, version string) iter.Seq2[*unstructured.Unstructured, bool] {
	return func(yield func(*unstructured.Unstructured, bool) bool) {
		root := "/apis"
		if q.Resource.Group == "" {
			root = "/api"
		}
		request := c.StreamingCore.RESTClient().Get().AbsPath(root, q.Resource.Group, q.Resource.Version).
			NamespaceIfScoped(q.Namespace, q.Namespace != "").Resource(q.Resource.Resource).
			SetHeader("Accept", "application/json").Param("watch", "true").Param("resourceVersion", version)
		for name, selector := range map[string]string{"labelSelector": q.Labels, "fieldSelector": q.Fields} {
			if selector != "" {
				request.Param(name, selector)
			}
		}
		body, err := request.Stream(ctx)
		if err != nil {
			return
		}
		defer func() { _ = body.Close() }()
		for decoder := json.NewDecoderCaseSensitivePreserveInts(body); ; {
			var event struct {
				Type   watch.EventType `json:"type"`
				Object map[string]any  `json:"object"`
			}
			if decoder.Decode(&event) != nil || event.Type == watch.Error || !yield(&unstructured.Unstructured{Object: event.Object}, event.Type == watch.Deleted) {
				return
			}
		}
	}
}
