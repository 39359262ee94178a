package compat

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"go/constant"
	"go/types"
	"io"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/program"
)

const digestLabel = "sluice.dev/digest"

// storeSecrets returns the Secrets in which Sluice stores bundles, programs and uploads, by name.
func (f fixture) storeSecrets(t *testing.T) map[string]corev1.Secret {
	t.Helper()
	found := map[string]corev1.Secret{}
	for _, o := range f.objects {
		if o.GroupVersionKind() == secrets && o.GetLabels()[digestLabel] != "" {
			found[o.GetName()] = decode[corev1.Secret](t, encode(t, o))
		}
	}
	return found
}

// content returns the fixture's bundles, programs and uploads, by digest. Each is gzipped and split into chunks.
// The Secret with the first chunk is named after the digest, and its key "rest" lists the Secrets with the other chunks.
func (f fixture) content(t *testing.T) map[v1alpha1.Digest]json.RawMessage {
	t.Helper()
	content := map[v1alpha1.Digest]json.RawMessage{}
	chunks := f.storeSecrets(t)
	for name, first := range chunks {
		digest := first.Labels[digestLabel]
		if !strings.HasSuffix(name, digest) {
			continue
		}
		compressed := first.Data["content"]
		for next := range strings.FieldsSeq(string(first.Data["rest"])) {
			compressed = append(compressed, chunks[next].Data["content"]...)
		}
		reader, err := gzip.NewReader(bytes.NewReader(compressed))
		must(t, err)
		content[v1alpha1.Digest(digest)], err = io.ReadAll(reader)
		must(t, err)
	}
	return content
}

func TestSomeFixtureHasContentInSeveralSecrets(t *testing.T) {
	for _, f := range fixtures(t) {
		if len(f.storeSecrets(t)) > len(f.content(t)) {
			return
		}
	}
	t.Error("every stored bundle fits in one Secret, so no fixture covers content that is split into chunks")
}

func TestSomeFixtureHasTheHistoryOfAnAnalysis(t *testing.T) {
	hasHistory := func(step v1alpha1.StepStatus) bool {
		return step.Analysis != nil && slices.ContainsFunc(step.Analysis.Comparisons, func(c v1alpha1.Comparison) bool {
			return c.History != nil && len(c.History.Seconds) > 1
		})
	}
	for _, f := range fixtures(t) {
		for _, o := range f.objects {
			if o.GetKind() == v1alpha1.ReleaseKind && slices.ContainsFunc(decode[v1alpha1.Release](t, encode(t, o)).Status.Steps, hasHistory) {
				return
			}
		}
	}
	t.Error("no stored Release has an analysis with a history of several periods")
}

func isProgram(t *testing.T, data json.RawMessage) bool {
	t.Helper()
	return decode[map[string]json.RawMessage](t, data)["forward"] != nil
}

// decodeLosslessly fails the test if decoding into T drops any part of the data.
func decodeLosslessly[T any](t *testing.T, what string, data json.RawMessage) T {
	t.Helper()
	value := decode[T](t, data)
	assertPreserved(t, what+", decoded and encoded again", data, encode(t, value))
	return value
}

func decodeResource(t *testing.T, o *unstructured.Unstructured) {
	t.Helper()
	switch name, data := kindAndName(o), encode(t, o); o.GetKind() {
	case v1alpha1.ApplicationKind:
		decodeLosslessly[v1alpha1.Application](t, name, data)
	case v1alpha1.ReleaseKind:
		decodeLosslessly[v1alpha1.Release](t, name, data)
	case v1alpha1.PipelineKind:
		decodeLosslessly[v1alpha1.Pipeline](t, name, data)
	case v1alpha1.PipelineReleaseKind:
		decodeLosslessly[v1alpha1.PipelineRelease](t, name, data)
	case v1alpha1.RunKind:
		decodeLosslessly[v1alpha1.Run](t, name, data)
	case v1alpha1.SignalKind:
		decodeLosslessly[v1alpha1.Signal](t, name, data)
	}
}

func TestStoredDataDecodesWithoutLoss(t *testing.T) {
	for _, f := range fixtures(t) {
		t.Run(f.name, func(t *testing.T) {
			for _, o := range f.objects {
				decodeResource(t, o)
			}
			content := f.content(t)
			if len(content) == 0 {
				t.Fatal("no Secret holds stored content")
			}
			for digest, data := range content {
				// An upload and a bundle have no type marker. They can be told apart only by which digest function matches.
				switch name := string(digest); {
				case isProgram(t, data):
					decodeLosslessly[program.Program](t, "program "+name, data)
					_, err := program.Decode(data)
					must(t, err)
				case decode[map[string]json.RawMessage](t, data)["targets"] != nil:
					input, err := bundle.DecodePipelineInput(data)
					must(t, err)
					assertPreserved(t, "the pipeline's input "+name, data, encode(t, input))
					if input.Digest() != digest {
						t.Errorf("the pipeline's input that was stored as %s no longer has that digest", digest)
					}
				case decode[bundle.Upload](t, data).Digest() == digest:
					decodeLosslessly[bundle.Upload](t, "upload "+name, data)
					_, err := bundle.DecodeUpload(data)
					must(t, err)
				case decode[bundle.Bundle](t, data).Digest() == digest:
					decodeLosslessly[bundle.Bundle](t, "bundle "+name, data)
					_, err := bundle.Decode(data)
					must(t, err)
				default:
					t.Errorf("the content stored as %s no longer has that digest, as a bundle or as an upload", digest)
				}
			}
		})
	}
}

func TestEveryOpIsInAStoredProgram(t *testing.T) {
	t.Parallel()
	stored := map[string]bool{}
	for _, f := range fixtures(t) {
		for _, data := range f.content(t) {
			if f.Gate != "" && isProgram(t, data) {
				p := decode[program.Program](t, data)
				for _, task := range slices.Concat(p.Forward, p.Undo) {
					stored[string(task.Op)] = true
				}
			}
		}
	}
	// A driver makes the tasks that a hotfix skips in memory. An older version could not read a stored one.
	if stored[string(program.Skip)] {
		t.Error("a stored program has the Op Skip")
	}
	scope := importPackage(t, "internal/program").Scope()
	for _, name := range scope.Names() {
		op, ok := scope.Lookup(name).(*types.Const)
		if ok && name != "Skip" && op.Type() == scope.Lookup("Op").Type() && !stored[constant.StringVal(op.Val())] {
			t.Errorf("no fixture that waits at a gate has a task with the Op %s: add one to a scenario, and record new fixtures with %s",
				name, recordStoredVariable)
		}
	}
}
