package cluster

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"

	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/problem"
)

const maxHelmRecord = 256 << 20

// HelmRelease is what Helm has recorded of a release.
type HelmRelease struct {
	// Records stand for its Secrets, one for each revision.
	Records []bundle.Object `json:"-"`
	// Revision, Values and Manifest are those of the revision that is deployed. Revision is 0 if none is.
	Revision int            `json:"version"`
	Values   map[string]any `json:"config"`
	Manifest string         `json:"manifest"`
}

// HelmReleaseOf returns the release that Helm made an object for, if it did.
func HelmReleaseOf(object bundle.Object) (types.NamespacedName, bool) {
	release := types.NamespacedName{Namespace: object.Annotation(helmNamespaceAnnotation), Name: object.Annotation(helmReleaseAnnotation)}
	return release, release.Name != "" && release.Namespace != ""
}

// HelmRelease reads Helm's records. It is zero if there are none.
func (c *Cluster) HelmRelease(ctx context.Context, name types.NamespacedName) (HelmRelease, error) {
	var release HelmRelease
	list, err := c.session.Core.Secrets(name.Namespace).List(ctx, metav1.ListOptions{LabelSelector: labels.Set{"owner": "helm", "name": name.Name}.String()})
	if err != nil {
		return release, fmt.Errorf("reading the records of the Helm release %s: %w", name, err)
	}
	revision := func(secret corev1.Secret) int {
		n, _ := strconv.Atoi(secret.Labels["version"])
		return n
	}
	slices.SortFunc(list.Items, func(a, b corev1.Secret) int { return cmp.Compare(revision(a), revision(b)) })
	var deployed *corev1.Secret
	for i, secret := range list.Items {
		release.Records = append(release.Records, bundle.StandIn(bundle.Ref{Kind: bundle.Secret.Kind, Namespace: secret.Namespace, Name: secret.Name}, "v1"))
		if deployed == nil || deployed.Labels["status"] != "deployed" || secret.Labels["status"] == "deployed" {
			deployed = &list.Items[i]
		}
	}
	if deployed != nil && deployed.Labels["status"] != "uninstalled" && decodeHelmRecord(deployed.Data["release"], &release) != nil {
		return release, problem.New(fmt.Sprintf("secret %s is no record that Helm 3 or 4 wrote", deployed.Name), "See what `helm status` makes of it.")
	}
	return release, nil
}

func decodeHelmRecord(encoded []byte, into *HelmRelease) error {
	data, err := base64.StdEncoding.AppendDecode(nil, encoded)
	if err != nil {
		return err
	}
	if unzipped, err := gzip.NewReader(bytes.NewReader(data)); err == nil {
		return json.NewDecoder(io.LimitReader(unzipped, maxHelmRecord)).Decode(into)
	}
	return json.Unmarshal(data, into)
}
