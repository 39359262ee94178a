package sources

import (
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/test/harness"
)

// lifecycle installs a source, deploys it again, redeploys it and deletes it.
func lifecycle(s *harness.Space, app string, flags ...string) {
	s.TB.Helper()
	deploy := append([]string{"deploy", app}, flags...)
	secrets := func() string {
		return s.Kubectl("get", "secrets", "-l", v1alpha1.ApplicationLabel, "-o", "jsonpath={.items[*].data}")
	}
	s.Sluice(deploy...).Exits(0)
	before, running := secrets(), pods(s)
	s.Sluice(deploy...).Exits(0).Says("is unchanged")
	// An autoscaler may have added some.
	now := pods(s)
	for pod := range strings.FieldsSeq(running) {
		harness.Equal(s, "whether pod "+pod+" is still there", strings.Contains(now, pod), true)
	}
	s.Sluice("redeploy", app).Exits(0).Says("Release 2")
	harness.Equal(s, "whether the Secrets are the same", secrets() == before, true)
	differ(s, "the pods", pods(s), running)
	s.Sluice(deploy...).Exits(0).Says("release 2 is ready")
	s.Sluice("delete", app).Exits(0)
	harness.Equal(s, "what is left", s.Kubectl("get", "all,secrets,configmaps,serviceaccounts,roles,ingresses,clusterroles", "-l", v1alpha1.ApplicationLabel+"="+app, "-o", "name"), "")
}

func TestTheCorpusOfCharts(t *testing.T) {
	t.Parallel()
	// Nothing would answer these, and other tests share the cluster.
	flags := map[string][]string{
		"metrics-server": {"--set", "apiService.create=false"},
		"ingress-nginx":  {"--set", "controller.admissionWebhooks.objectSelector.matchLabels.checked=by-nginx"},
	}
	for _, chart := range glob(t, "charts/*") {
		name := filepath.Base(chart)
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			lifecycle(harness.Simulated(t), name, append(flags[name], "--chart", chart)...)
		})
	}
}

func TestTheCorpusOfKustomizations(t *testing.T) {
	t.Parallel()
	for _, file := range glob(t, "apps/*/kustomization.yaml") {
		lifecycle(harness.Simulated(t), "app", "-k", filepath.Dir(file))
	}
}

var askedImage = regexp.MustCompile(`--image (\S+)=IMAGE`)

func TestTheCorpusOfTemplates(t *testing.T) {
	t.Parallel()
	for _, file := range glob(t, "templates/*.json") {
		t.Run(filepath.Base(file), func(t *testing.T) {
			t.Parallel()
			s, flags := harness.Simulated(t), []string{"-f", file}
			for _, asked := range askedImage.FindAllStringSubmatch(s.Sluice("deploy", "app", "-f", file).Exits(2).Stderr, -1) {
				flags = append(flags, "--image", asked[1]+"="+harness.Image)
			}
			nothingChanged(s)
			lifecycle(s, "app", flags...)
		})
	}
}

// flat is an object's values by their paths, less the nulls and the empty maps, which say nothing.
type flat map[string]string

func (f flat) add(path string, value any) {
	switch value := value.(type) {
	case nil:
	case map[string]any:
		for key, item := range value {
			f.add(path+"."+key, item)
		}
	case []any:
		for i, item := range value {
			f.add(fmt.Sprintf("%s[%d]", path, i), item)
		}
	default:
		f[path] = fmt.Sprintf("%#v", value)
	}
}

func objectsIn(s *harness.Space, r harness.Result) []flat {
	s.TB.Helper()
	var objects []flat
	for document := range strings.SplitSeq(r.Exits(0).Stdout, "\n---\n") {
		var value map[string]any
		if err := yaml.Unmarshal([]byte(document+"\n"), &value); err != nil {
			s.TB.Fatalf("%s: %v", r.Command, err)
		}
		if object := (flat{}); len(value) > 0 {
			object.add("", value)
			objects = append(objects, object)
		}
	}
	return objects
}

// sameObjects compares what sluice renders with what a peer does, but for the fields in which two runs of the peer differ.
func sameObjects(s *harness.Space, ours harness.Result, peer func() harness.Result) {
	s.TB.Helper()
	got, want, again := objectsIn(s, ours), objectsIn(s, peer()), objectsIn(s, peer())
	harness.Equal(s, "the number of objects", len(got), len(want))
	for i, object := range want {
		at := slices.IndexFunc(got, func(ours flat) bool {
			return slices.Equal(slices.Sorted(maps.Keys(ours)), slices.Sorted(maps.Keys(object))) &&
				!slices.ContainsFunc(slices.Collect(maps.Keys(object)), func(path string) bool { return object[path] == again[i][path] && ours[path] != object[path] })
		})
		if at < 0 {
			s.TB.Errorf("%s gives nothing like %s %s", ours.Command, object[".kind"], object[".metadata.name"])
			continue
		}
		got = slices.Delete(got, at, at+1)
	}
}

func TestRenderAgreesWithHelmAndKustomize(t *testing.T) {
	t.Parallel()
	s := harness.Simulated(t)
	for _, chart := range glob(t, "charts/*") {
		sameObjects(s, s.Sluice("render", "shop", "--chart", chart), func() harness.Result { return helm(s, "template", "shop", chart, "--include-crds") })
	}
	for _, file := range glob(t, "apps/*/kustomization.yaml") {
		sameObjects(s, s.Sluice("render", "-f", filepath.Dir(file)), func() harness.Result { return s.TryKubectl("kustomize", filepath.Dir(file)) })
	}
}
