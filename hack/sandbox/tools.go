package main

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
)

// tools are the clients that tests and benchmarks use beside Sluice. `up` needs neither.
var tools = map[string]supply{
	"kubectl": {
		wanted: []requirement{kubectlRequirement},
		conda:  condaPackage("kubernetes-client", kubernetesVersion),
		built:  &source{entry: kubernetesBuild("kubectl", "k8s.io/kubernetes/cmd/kubectl", "3 minutes")},
	},
	"helm": {
		wanted: []requirement{helmRequirement},
		conda:  condaPackage("kubernetes-helm", helmVersion),
		built: goProgram{
			name: "helm", module: "helm.sh/helm/v4", version: helmVersion, subfolder: "/cmd/helm", estimate: "4 minutes",
			ldflags: "-X helm.sh/helm/v4/internal/version.version=v" + helmVersion,
		}.source(),
	},
}

func printTool(ctx context.Context, name string) error {
	tool, ok := tools[name]
	if !ok {
		return fmt.Errorf("unknown tool %q: ask for kubectl or helm", name)
	}
	c, err := openCache()
	if err != nil {
		return err
	}
	found, err := tool.obtain(ctx, c)
	if err != nil {
		return err
	}
	fmt.Println(found[name][0])
	return nil
}

// toolFolders returns what PATH lacks for the tools to be on it. A tool that takes minutes to
// build is built only if it is the command itself.
func toolFolders(ctx context.Context, c cache, commandName string) ([]string, error) {
	var folders []string
	for name, tool := range tools {
		if name != commandName {
			tool.built = nil
		}
		found, err := tool.obtain(ctx, c)
		if err != nil && name != commandName {
			continue
		}
		if err != nil {
			return nil, err
		}
		if path := found[name][0]; strings.HasPrefix(path, string(c)) {
			folders = append(folders, filepath.Dir(path))
		}
	}
	return folders, nil
}
