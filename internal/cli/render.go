package cli

import (
	"bytes"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"sluice.dev/sluice/internal/cli/view"
)

type renderOptions struct {
	inputOptions
}

func newRender(env *environment) *cobra.Command {
	var o renderOptions
	cmd := &cobra.Command{
		Use:   "render [APP]",
		Short: "Print the application's objects, with no cluster",
		Long: `Render prints the objects as YAML, each after those that it needs, and makes every check
that needs no cluster. Unlike all other output, it holds the values of Secrets.`,
		Example: `  sluice render -f k8s/
  sluice render -o json          # as ./sluice.yaml says, as a List`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error { return o.run(env, args) },
	}
	o.bind(cmd)
	return cmd
}

func (o *renderOptions) run(env *environment, args []string) error {
	in := o.read(env.In, args)
	b, p, err := in.compile()
	if err != nil {
		return err
	}
	if len(in.Spec.Traffic.Pins) > 0 {
		view.For(env.Err).Warning("the pins are left out: only the cluster has their releases; `sluice diff` shows them")
	}
	list := &unstructured.UnstructuredList{}
	list.SetAPIVersion("v1")
	list.SetKind("List")
	for _, node := range p.Objects.Present {
		object, _ := b.Get(node.Ref)
		list.Items = append(list.Items, *object.Unstructured)
	}
	if env.json() {
		return show(env, list, nil)
	}
	documents := make([][]byte, len(list.Items))
	for i, item := range list.Items {
		if documents[i], err = yaml.Marshal(item.Object); err != nil {
			return err
		}
	}
	_, err = env.Out.Write(bytes.Join(documents, []byte("---\n")))
	return err
}
