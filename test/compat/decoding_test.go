package compat

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"go/constant"
	"go/types"
	"io"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/program"
)

// content returns what the fixture's Secrets hold, by digest. Each fits in one Secret.
func (f fixture) content(t *testing.T) map[v1alpha1.Digest]json.RawMessage {
	t.Helper()
	content := map[v1alpha1.Digest]json.RawMessage{}
	for _, o := range f.objects {
		if digest := o.GetLabels()["sluice.dev/digest"]; o.GroupVersionKind() == secrets && digest != "" {
			unzipper, err := gzip.NewReader(bytes.NewReader(decode[corev1.Secret](t, encode(t, o)).Data["content"]))
			check(t, err)
			content[v1alpha1.Digest(digest)], err = io.ReadAll(unzipper)
			check(t, err)
		}
	}
	return content
}

func isProgram(t *testing.T, data json.RawMessage) bool {
	t.Helper()
	return decode[map[string]json.RawMessage](t, data)["forward"] != nil
}

// decodeWhole fails the test if T has no place for a part of the data.
func decodeWhole[T any](t *testing.T, what string, data json.RawMessage) T {
	t.Helper()
	value := decode[T](t, data)
	keeps(t, what+", decoded and encoded again", data, encode(t, value))
	return value
}

func decodeResource(t *testing.T, o *unstructured.Unstructured) {
	t.Helper()
	switch name, data := nameOf(o), encode(t, o); o.GetKind() {
	case v1alpha1.ApplicationKind:
		decodeWhole[v1alpha1.Application](t, name, data)
	case v1alpha1.ReleaseKind:
		decodeWhole[v1alpha1.Release](t, name, data)
	case v1alpha1.RunKind:
		decodeWhole[v1alpha1.Run](t, name, data)
	case v1alpha1.SignalKind:
		decodeWhole[v1alpha1.Signal](t, name, data)
	}
}

func TestDecodingDropsNothingThatWasStored(t *testing.T) {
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
				// Nothing stored tells an upload from a bundle but the way to its digest.
				switch name := string(digest); {
				case isProgram(t, data):
					check(t, decodeWhole[program.Program](t, "program "+name, data).Runnable())
				case decode[bundle.Upload](t, data).Digest() == digest:
					check(t, decodeWhole[bundle.Upload](t, "upload "+name, data).Readable())
				case decode[bundle.Bundle](t, data).Digest() == digest:
					decodeWhole[bundle.Bundle](t, "bundle "+name, data)
				default:
					t.Errorf("the content stored as %s no longer has that digest, as a bundle or as an upload", digest)
				}
			}
		})
	}
}

func TestEveryKindOfTaskIsInAStoredProgram(t *testing.T) {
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
	scope := compiled(t, "internal/program").Scope()
	for _, name := range scope.Names() {
		if op, ok := scope.Lookup(name).(*types.Const); ok && op.Type() == scope.Lookup("Op").Type() && !stored[constant.StringVal(op.Val())] {
			t.Errorf("no waiting release has a task of the kind %s: add one to a scenario, and record a new folder with %s", name, recordStoredVariable)
		}
	}
}
