package render

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"

	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/source"
	"sluice.dev/sluice/internal/source/helm"
	"sluice.dev/sluice/internal/spec"
	"sluice.dev/sluice/internal/stringsx"
)

// maxChartNames is the limit of a Release's spec.chartName.
const maxChartNames = 200

// renderSources adds the objects of every source to the result. The error is set if the cluster or the network cannot be reached.
func (r Request) renderSources(ctx context.Context, result *Result) (problem.List, error) {
	var problems problem.List
	var charts []string
	for _, entry := range r.Spec.SourceEntries() {
		one := r
		one.Upload = r.Upload.Source(entry.Name)
		first := len(result.Objects)
		found, err := one.renderSource(ctx, entry, result)
		if err != nil {
			return nil, err
		}
		for i := first; i < len(result.Objects); i++ {
			result.Objects[i].Origin.Source = entry.Name
		}
		for _, p := range found {
			p.Source = entry.Name
			problems = append(problems, p)
		}
		if len(one.Upload.Chart.Files) > 0 {
			charts = append(charts, helm.NameAndVersion(one.Upload.Chart))
		}
	}
	result.Extras.Chart = stringsx.Truncate(strings.Join(charts, ", "), maxChartNames)
	return problems, nil
}

// renderSource renders the manifests, the chart and the Templates of one source, whose upload is r.Upload.
func (r Request) renderSource(ctx context.Context, entry spec.SourceEntry, result *Result) (problem.List, error) {
	images := labels.Merge(entry.Images, r.Spec.Source.Images)
	var templates []bundle.Object
	for _, object := range r.Upload.Objects {
		if source.IsTemplate(object) {
			templates = append(templates, object)
			continue
		}
		// Changing an image must not modify the upload.
		if len(images) > 0 || entry.ResolveImages || r.Spec.Source.ResolveImages {
			object.Unstructured = object.DeepCopy()
		}
		result.Objects = append(result.Objects, object)
	}
	var problems problem.List
	if err := r.renderChart(ctx, entry, result); err != nil && !errors.As(err, &problems) {
		return nil, err
	}
	templateProblems, err := r.renderTemplates(ctx, templates, images, result)
	return append(problems, templateProblems...), err
}

func (r Request) renderChart(ctx context.Context, entry spec.SourceEntry, result *Result) error {
	if len(r.Upload.Chart.Files) == 0 {
		return r.checkNoChartSettings(entry)
	}
	locate := r.Upload.LocateValue
	if locate == nil {
		locate = helm.Overrides{}.Locate
	}
	if path, found := source.FindCiphertext(map[string]any(r.Upload.Values)); found {
		cause := fmt.Sprintf("the value %.200q is still encrypted with SOPS", path)
		return problem.List{{Origin: locate(strings.Split(path, ".")), Cause: cause, Fix: source.StillEncryptedFix}}
	}
	if source.IsEncrypted(r.Upload.Chart.Files["values.yaml"]) {
		return problem.New("the chart's own values.yaml is encrypted with SOPS", "Move the encrypted values to a file in valuesFiles.")
	}
	name := entry.ReleaseNameIn(r.Name)
	isValidName := len(name) <= spec.MaxApplicationName && len(validation.IsDNS1123Subdomain(name)) == 0
	if entry.Name != "" && !isValidName {
		return problem.List{{
			Origin: r.Spec.Origin(entry.Field + ".releaseName"), Cause: fmt.Sprintf("%.200q is not a valid name for a Helm release", name),
			Fix: fmt.Sprintf("Set releaseName to at most %d lower-case letters, digits and dashes.", spec.MaxApplicationName),
		}}
	}
	lifecycle := r.Lifecycles[entry.Name]
	objects, notes, err := helm.Render(ctx, helm.Release{
		Chart: r.Upload.Chart, Values: r.Upload.Values, LocateValue: locate,
		Name: name, Namespace: r.Namespace, Revision: lifecycle.RevisionOffset + r.Number, Upgrade: lifecycle.Upgrade,
		Cluster: r.Cluster, KubeVersion: r.KubeVersion, FetchSchema: r.Fetcher.FetchSchema, LimitParsing: r.Fetcher.LimitParsing,
	})
	objects, warnings := keepLastDefinitions(objects, r.Namespace)
	result.Objects = append(result.Objects, objects...)
	result.Warnings = append(result.Warnings, warnings...)
	result.addNotes(notes)
	return err
}

// checkNoChartSettings reports the Helm values or the releaseName of a source that has no chart.
func (r Request) checkNoChartSettings(entry spec.SourceEntry) error {
	const unusedValues = "Helm values were given, but the source has no chart"
	switch {
	case len(r.Upload.Values) > 0 && entry.Name != "":
		return problem.New(unusedValues,
			"Give them to a source that is a chart. To change plain manifests, use spec.patches or --image; for a Template, use --param.")
	case len(r.Upload.Values) > 0:
		return problem.New(unusedValues,
			"Pass a chart with --chart. For an OpenShift Template, use --param. To change an image in any source, use --image.")
	case entry.ReleaseName != "":
		return problem.List{{
			Origin: r.Spec.Origin(entry.Field + ".releaseName"), Cause: "releaseName is set, but the source has no chart", Fix: "Remove it.",
		}}
	}
	return nil
}

// keepLastDefinitions keeps only the last definition of an object that a chart renders several times. Helm applies them all in
// order, so the last one replaces the others. Hooks may share a name, and are all kept.
func keepLastDefinitions(objects []bundle.Object, namespace string) (kept []bundle.Object, warnings []string) {
	last := map[bundle.Ref]bundle.Object{}
	for _, object := range slices.Backward(objects) {
		ref := refIn(namespace, object)
		if !object.IsHook() && !object.IsArgoHook() {
			if winner, repeated := last[ref]; repeated {
				warnings = append(warnings, fmt.Sprintf("%s: %s is defined again in %s; as with Helm, the last definition wins",
					object.Origin, ref, winner.Origin))
				continue
			}
			last[ref] = object
		}
		kept = append(kept, object)
	}
	slices.Reverse(kept)
	slices.Reverse(warnings)
	return kept, slices.Compact(warnings)
}

func (result *Result) addNotes(text string) {
	result.Extras.Notes = strings.TrimSpace(result.Extras.Notes + "\n\n" + text)
}
