package harness

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
)

const istioModule = "istio.io/api@v1.32.2"

var istioInstalled sync.Map

// InstallIstioCRDs gives the space's sandbox Istio's CRDs. Nothing there acts on their objects.
func InstallIstioCRDs(s *Space) {
	s.TB.Helper()
	kubectl := Tool(s.TB, "kubectl")
	names := once(s.TB, &istioInstalled, s.Kubeconfig, func() (string, error) {
		file, err := istioCRDs()
		if err != nil {
			return "", err
		}
		// Another package's tests may be doing the same, which a server-side apply allows.
		return output(kubectl, "--kubeconfig", s.Kubeconfig, "apply", "--server-side", "-f", file, "-o", "name")
	})
	crds := strings.Fields(names)
	// `kubectl wait` fails on a CRD that has no conditions yet.
	get := append([]string{"get", "-o", `jsonpath={.items[*].status.conditions[?(@.type=="Established")].status}`}, crds...)
	s.Eventually("Istio's CRDs are established", func() bool { return strings.Count(s.TryKubectl(get...).Stdout, "True") == len(crds) })
}

// istioCRDs downloads from outside the repository, so that go.mod and go.sum stay as they are.
func istioCRDs() (string, error) {
	answer, err := output("go", "-C", os.TempDir(), "mod", "download", "-json", istioModule)
	if err != nil {
		return "", err
	}
	var module struct{ Dir string }
	if err := json.Unmarshal([]byte(answer), &module); err != nil {
		return "", fmt.Errorf("find %s: %w", istioModule, err)
	}
	return filepath.Join(module.Dir, "kubernetes", "customresourcedefinitions.gen.yaml"), nil
}
