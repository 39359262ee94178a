package cluster

import (
	"context"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/workload"
	"sluice.dev/sluice/pkg/readiness"
)

const (
	maxLogsPerLook = 5
	logLines       = 20
	maxLogBytes    = 256 << 10
	logTimeout     = 3 * time.Second
)

// tail is the last log that was read for an object.
type tail struct {
	culprit readiness.Culprit
	text    string
}

// logOf returns the end of the culprit's log. A log is a courtesy: if it cannot be read, the verdict stands without it.
func (c *Cluster) logOf(ctx context.Context, live *unstructured.Unstructured, culprit readiness.Culprit, mask bundle.Mask, budget *int) string {
	last := c.logs[live.GetUID()]
	if last.culprit.Pod != culprit.Pod {
		last.text = ""
	}
	if last.culprit == culprit || *budget == 0 {
		return last.text
	}
	*budget--
	ctx, cancel := context.WithTimeout(ctx, logTimeout)
	defer cancel()
	// The container may have restarted since the verdict.
	for _, previous := range []bool{culprit.Previous, !culprit.Previous} {
		if text := c.readLog(ctx, culprit, previous); text != "" {
			last.text = mask.Hide(c.maskOfMounted(ctx, live).Hide(text))
			break
		}
	}
	last.culprit = culprit
	c.logs[live.GetUID()] = last
	return last.text
}

func (c *Cluster) readLog(ctx context.Context, culprit readiness.Culprit, previous bool) string {
	data, err := c.session.Core.Pods(culprit.Namespace).GetLogs(culprit.Pod, &corev1.PodLogOptions{
		Container: culprit.Container, Previous: previous, TailLines: new(int64(logLines)), LimitBytes: new(int64(maxLogBytes)),
	}).DoRaw(ctx)
	text := string(data)
	// The kubelet says this with status 200.
	if err != nil || strings.HasPrefix(text, "unable to retrieve container logs") {
		return ""
	}
	if len(text) >= maxLogBytes {
		// Half of a Secret's value would get past the mask.
		text = text[:strings.LastIndexByte(text, '\n')+1]
	}
	return strings.TrimRight(text, "\r\n\t ")
}

// maskOfMounted covers the Secrets that a workload reads, which need not be the application's own.
func (c *Cluster) maskOfMounted(ctx context.Context, live *unstructured.Unstructured) bundle.Mask {
	objects := []bundle.Object{{Unstructured: live}}
	secrets := c.session.Dynamic.Resource(corev1.SchemeGroupVersion.WithResource("secrets"))
	for _, ref := range workload.Configuration(objects[0]) {
		if ref.GroupKind() != bundle.Secret {
			continue
		}
		if secret, err := secrets.Namespace(ref.Namespace).Get(ctx, ref.Name, metav1.GetOptions{}); err == nil {
			objects = append(objects, bundle.Object{Unstructured: secret})
		}
	}
	return bundle.NewMask(objects)
}
