package cli

import (
	"slices"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/cli/view"
	"sluice.dev/sluice/internal/kube"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/report"
	"sluice.dev/sluice/internal/source"
	"sluice.dev/sluice/pkg/readiness"
)

type healthOptions struct {
	files []string
}

func newHealth(env *environment) *cobra.Command {
	var o healthOptions
	cmd := &cobra.Command{
		Use:   "health -f PATH...",
		Short: "Judge saved objects, with no cluster",
		Long: `Health gives the verdict on each object in the files: Ready, Progressing, Suspended or
Failed. Pods, ReplicaSets and events in the same file as a workload help to name its
root cause. It exits 0 whatever the verdicts are.`,
		Example: `  kubectl get deployments,replicasets,pods -o yaml | sluice health -f -
  sluice health -f saved/ -o json`,
		RunE: func(_ *cobra.Command, args []string) error { return o.run(env, args) },
	}
	bindFiles(cmd, &o.files, "A file or folder of saved objects; - is stdin (repeatable)")
	return cmd
}

func (o *healthOptions) run(env *environment, args []string) error {
	// A shell makes arguments of all but the first file of `-f *.yaml`.
	paths := slices.Concat(o.files, args)
	if len(paths) == 0 {
		return problem.New("nothing to judge", "Name files, as in `sluice health -f saved.yaml`.")
	}
	objects, problems := source.Saved(paths, env.In)
	if len(problems) > 0 {
		return problems.Err()
	}
	related, mask := relatedByFile(objects), bundle.NewMask(objects)
	verdicts := make([]report.Object, len(objects))
	for i, object := range objects {
		ref, verdict := object.Ref(), readiness.Judge(object.Unstructured, related[object.Origin.File])
		verdicts[i] = report.Object{
			Group: ref.Group, Kind: ref.Kind, Namespace: ref.Namespace, Name: ref.Name, File: object.Origin.File,
			State: v1alpha1.ObjectState(verdict.State), Reason: verdict.Reason, Message: mask.Hide(verdict.Message),
		}
	}
	return show(env, verdicts, func(p view.Printer) { p.Health(verdicts) })
}

// relatedByFile keeps files apart: two of them may hold the same objects at different times.
func relatedByFile(objects []bundle.Object) map[string]readiness.Related {
	byFile := map[string]readiness.Related{}
	for _, object := range objects {
		related := byFile[object.Origin.File]
		switch object.GetKind() {
		case "Pod":
			pod, _ := kube.Typed[corev1.Pod](object.DeepCopy())
			related.Pods = append(related.Pods, pod)
		case "Event":
			event, _ := kube.Typed[corev1.Event](object.DeepCopy())
			related.Events = append(related.Events, event)
		case "ReplicaSet", "ReplicationController":
			related.Owners = append(related.Owners, object.Unstructured)
		}
		byFile[object.Origin.File] = related
	}
	return byFile
}
