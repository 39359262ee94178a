// Package pipeline releases one application to several targets. It adds two things to the engine of package engine, which runs a
// pipeline's program as it runs any other:
//
//   - builder.go creates PipelineReleases. It captures the input (input.go), and validates it in every target (validate.go).
//   - workers.go does the I/O of Release tasks. Each target whose turn it is gets a goroutine (worker.go) with an ordinary engine,
//     which makes the requests of package ops and drives the target's Application, or follows that cluster's controller.
//
// This package does not decide which target goes next, or what is rolled back. The executor in plan/targets.go does.
//
// A pipeline's home is the target whose cluster and namespace hold the Pipeline and its PipelineReleases.
package pipeline

import (
	"context"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/kube"
)

// Config says how one process reaches a pipeline's targets.
type Config struct {
	// Connect returns the connection to a target's cluster. It must be safe for concurrent use, and should return the same connection
	// for the same cluster. If the target's context or Secret cannot be used, the error is a problem.List.
	Connect func(context.Context, v1alpha1.TargetAddress) (*kube.Connection, error)
	// Target holds the options of the targets' engines.
	Target engine.Options
	// Unattended is set in the controller. A target with bad credentials then counts as unreachable. The CLI stops instead, because
	// one user's kubeconfig is no reason to roll back a release that another user can finish.
	Unattended bool
}

// Pipeline is the part of a pipeline's engine that deals with its targets.
type Pipeline struct {
	*Builder
	*workers
}

// Options returns the options with which engine.New makes the engine of a pipeline.
func (c Config) Options(home engine.Options) engine.Options {
	home.Pipeline = func(e *engine.Engine) engine.Pipeline {
		clusters := NewClusters(strings.TrimPrefix(e.Key.Name, engine.PipelinePrefix), c)
		return &Pipeline{
			Builder: &Builder{home: e, clusters: clusters, handleURL: home.HandleURL},
			workers: newWorkers(e, clusters, c.Unattended),
		}
	}
	return home
}

// Of returns the Pipeline of an engine that was made with Config.Options.
func Of(e *engine.Engine) *Pipeline {
	p, _ := e.Releaser.(*Pipeline)
	return p
}

// Clusters returns the Clusters through which the pipeline reaches its targets.
func (p *Pipeline) Clusters() *Clusters { return p.Builder.clusters }

func keyIn(address v1alpha1.TargetAddress, name string) types.NamespacedName {
	return types.NamespacedName{Namespace: address.Namespace, Name: name}
}
