package install

import (
	"fmt"

	"k8s.io/apimachinery/pkg/util/version"

	"sluice.dev/sluice/internal/kube"
	"sluice.dev/sluice/internal/problem"
)

// minKubernetes is the first version that has ValidatingAdmissionPolicy v1, and the sleep action for preStop hooks by default.
var minKubernetes = version.MajorMinor(1, 30)

// CheckKubernetesVersion returns a problem.List if the cluster is too old for Sluice.
func CheckKubernetesVersion(c *kube.Connection) error {
	info, err := c.Discovery.ServerVersion()
	if err != nil {
		return fmt.Errorf("asking the cluster for its version: %w", err)
	}
	// ParseGeneric ignores a provider's suffix, as in v1.30.4-eks-a737599. A version that does not parse is accepted.
	if running, err := version.ParseGeneric(info.GitVersion); err == nil && running.LessThan(minKubernetes) {
		return problem.New(fmt.Sprintf("the cluster runs Kubernetes %s, and Sluice needs %s or later", running, minKubernetes),
			"Upgrade the cluster, or select another with --context.")
	}
	return nil
}
