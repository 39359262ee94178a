package cli

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/cli/view"
	"sluice.dev/sluice/internal/ops"
	"sluice.dev/sluice/internal/slicesx"
)

// warn prints each non-empty warning to stderr.
func (env *environment) warn(warnings ...string) {
	for _, warning := range warnings {
		if warning != "" {
			view.For(env.Err).Warning(warning)
		}
	}
}

// printWarnings prints the API server's warnings so far and those of the preview, with Secret values masked.
func (env *environment) printWarnings(preview *ops.Preview) {
	warnings := slices.Concat(env.serverWarnings.list(env.verbose), env.clusters.warnings(env.verbose), preview.Warnings)
	env.warn(slicesx.Map(warnings, preview.Mask.Redact)...)
}

func (env *environment) json() bool { return env.output.value == "json" }

// show prints a command's result to stdout: as JSON under -o json, and otherwise by calling text.
func show[T any](env *environment, result T, text func(view.Printer)) error {
	if !env.json() {
		text(view.For(env.Out))
		return nil
	}
	env.printedJSON = true
	encoder := json.NewEncoder(env.Out)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(result)
}

// write prints generated text to stdout as it is, or returns the error from generating it.
func (env *environment) write(text []byte, err error) error {
	if err != nil {
		return err
	}
	_, err = env.Out.Write(text)
	return err
}

// confirm asks a yes/no question, and returns an error unless the answer is yes.
// It does not ask if yes is set (by --yes) or if stdin is not a terminal.
func (env *environment) confirm(ctx context.Context, yes bool, question string) error {
	if yes || !view.IsTerminal(env.In) {
		return nil
	}
	_, _ = fmt.Fprint(env.Err, question, " [y/N] ")
	answer := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(env.In).ReadString('\n')
		answer <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case <-ctx.Done():
		_, _ = fmt.Fprintln(env.Err)
		return ctx.Err()
	case word := <-answer:
		if word == "y" || word == "yes" {
			return nil
		}
		return &exitError{code: exitBadInput, message: "nothing was changed", next: "Answer y, or pass --yes, to continue."}
	}
}

// printObjects prints the objects as YAML documents, or as a List under -o json.
func printObjects(env *environment, objects []bundle.Object) error {
	if env.json() {
		list := &unstructured.UnstructuredList{}
		list.SetAPIVersion("v1")
		list.SetKind("List")
		for _, object := range objects {
			list.Items = append(list.Items, *object.Unstructured)
		}
		return show(env, list, nil)
	}
	return env.write(asYAML(objects))
}

func asYAML(objects []bundle.Object) ([]byte, error) {
	documents := make([][]byte, len(objects))
	for i, object := range objects {
		var err error
		if documents[i], err = yaml.Marshal(object.Object); err != nil {
			return nil, err
		}
	}
	return bytes.Join(documents, []byte("---\n")), nil
}
