package cluster

import (
	"bufio"
	"context"
	"io"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"sluice.dev/sluice/internal/bundle"
)

// longestLine is where a line of output is broken.
const longestLine = 64 << 10

// Stream passes on, in the background, each line that a hook prints. It does nothing if the hook has not started, or already is streamed.
func (c *Cluster) Stream(ctx context.Context, job bundle.Ref, emit func(line string)) error {
	container, started, err := c.findContainer(ctx, job)
	if !started || c.streams[container.pod.UID] != nil {
		return err
	}
	done := make(chan struct{})
	c.streams[container.pod.UID] = done
	go func() {
		defer close(done)
		// Output is a courtesy: the hook's result stands without it.
		log, err := c.openLog(ctx, container, true)
		if err != nil {
			return
		}
		defer func() { _ = log.Close() }()
		for lines := bufio.NewReaderSize(log, longestLine); ; {
			line, _, err := lines.ReadLine()
			if err != nil {
				return
			}
			emit(string(line))
		}
	}()
	return nil
}

// drain waits a little for the stream of a pod whose container has ended.
func (c *Cluster) drain(ctx context.Context, pod types.UID) {
	if done := c.streams[pod]; done != nil {
		select {
		case <-done:
		case <-ctx.Done():
		case <-time.After(logTimeout):
		}
	}
}

// HookLog returns all that a hook has printed so far, or nil if its pod is gone or has not started.
func (c *Cluster) HookLog(ctx context.Context, job bundle.Ref) (io.ReadCloser, error) {
	container, started, err := c.findContainer(ctx, job)
	if !started {
		return nil, err
	}
	return c.openLog(ctx, container, false)
}

func (c *Cluster) findContainer(ctx context.Context, job bundle.Ref) (hookContainer, bool, error) {
	places, err := c.locate(ctx, []bundle.Object{bundle.StandIn(job, "")})
	if err != nil {
		return hookContainer{}, false, err
	}
	live, err := places[0].live()
	if live == nil {
		return hookContainer{}, false, err
	}
	family, err := c.familyOf(ctx, live)
	container, started := containerOf(live, family.Pods)
	return container, started, err
}

func (c *Cluster) openLog(ctx context.Context, container hookContainer, follow bool) (io.ReadCloser, error) {
	options := &corev1.PodLogOptions{Container: container.Name, Follow: follow && container.State.Terminated == nil}
	return c.session.StreamingCore.Pods(container.pod.Namespace).GetLogs(container.pod.Name, options).Stream(ctx)
}
