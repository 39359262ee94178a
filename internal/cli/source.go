package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/render"
	"sluice.dev/sluice/internal/source"
	"sluice.dev/sluice/internal/source/helm"
	"sluice.dev/sluice/internal/spec"
)

// sourceOptions are the flags that correspond to an Application's spec.source, and override it.
type sourceOptions struct {
	files                  []string
	kustomization          string
	chart                  chartOptions
	values, set, setString []string
	setJSON, setFile       []string
	parameters, images     []string
	resolveImages          bool
	// repeated names a flag for one source, such as --chart, that was given twice.
	repeated string
	// replacesSource is set once the flags are known to name manifests or a chart, and not only an Application.
	replacesSource bool
	// changed reports whether the user passed a flag.
	changed func(flag string) bool
}

// chartOptions are the flags that locate a Helm chart.
type chartOptions struct {
	name, repo, version string
	plainHTTP           bool
}

func (o *sourceOptions) bind(cmd *cobra.Command) {
	bindFiles(cmd, &o.files, "A file or directory with manifests, a kustomization, chart, Template or Application; - is stdin (repeatable)")
	flags := cmd.Flags()
	flags.VarP(o.once("-k", &o.kustomization), "kustomize", "k", "The `DIR` of a kustomization")
	flags.Var(o.once("--chart", &o.chart.name), "chart",
		"A Helm `CHART`: a directory, a .tgz, REPO/NAME, an oci:// or https:// URL, or a name in --repo")
	flags.StringVar(&o.chart.repo, "repo", "", "The `URL` of the chart's repository or registry, or its name in helm repo list")
	flags.StringVar(&o.chart.version, "version", "", "The chart's `VERSION`, or a version range (default the newest)")
	flags.BoolVar(&o.chart.plainHTTP, "plain-http", false, "Connect to the chart's registry without TLS")
	flags.StringSliceVar(&o.values, "values", nil, "A `FILE` of values for the chart; - is stdin (repeatable)")
	flags.StringArrayVar(&o.set, "set", nil, "Set a chart value, as `KEY=VALUE` (repeatable)")
	flags.StringArrayVar(&o.setString, "set-string", nil, "Set a chart value to a string, as `KEY=VALUE` (repeatable)")
	flags.StringArrayVar(&o.setJSON, "set-json", nil, "Set a chart value to JSON, as `KEY=JSON` (repeatable)")
	flags.StringArrayVar(&o.setFile, "set-file", nil, "Set a chart value to the content of a file, as `KEY=FILE` (repeatable)")
	flags.StringArrayVar(&o.parameters, "param", nil, "Set a parameter of an OpenShift Template, as `NAME=VALUE` (repeatable)")
	flags.StringArrayVar(&o.images, "image", nil,
		"Replace an image, as `NAME=REF`; NAME is a container name, or an image name without its tag (repeatable)")
	flags.BoolVar(&o.resolveImages, "resolve-images", false, "Resolve image tags to digests when a release is created")
	o.changed = flags.Changed
}

// once returns a string flag that notices when it is given two different values. An ordinary flag would drop the first.
func (o *sourceOptions) once(name string, value *string) onceFlag {
	return onceFlag{value: value, onRepeat: func() { o.repeated = name }}
}

type onceFlag struct {
	value    *string
	onRepeat func()
}

func (onceFlag) Type() string     { return "string" }
func (f onceFlag) String() string { return *f.value }

func (f onceFlag) Set(text string) error {
	if *f.value != "" && *f.value != text {
		f.onRepeat()
	}
	*f.value = text
	return nil
}

// hasSource reports whether the flags name a source, or a file with an Application.
func (o *sourceOptions) hasSource() bool {
	return len(o.files) > 0 || o.kustomization+o.chart.name != ""
}

// readFlags reads the sources that the flags name.
func (o *sourceOptions) readFlags(ctx context.Context, in *input, stdin io.Reader) {
	if o.repeated != "" {
		in.addFatal(problem.New(o.repeated+" is given more than once", "To deploy several as one application, list them in spec.sources."))
	}
	r := sourceReader{in: in}
	r.readPaths(ctx, o.files, stdin)
	if o.kustomization != "" {
		r.addObjects(in.sops.Kustomize(ctx, o.kustomization))
	}
	if o.chart.name != "" && !o.chart.isRemote() {
		r.loadChart(ctx, o.chart.name)
	}
	in.Upload = r.upload
}

func (o *chartOptions) isRemote() bool {
	return o.name != "" && (o.repo != "" || helm.IsRemote(o.name))
}

// override applies the flags on top of the spec's source.
func (o *sourceOptions) override(ctx context.Context, in *input, stdin io.Reader) {
	flags := &in.Overrides.Flags
	for _, file := range o.values {
		flags.Files = append(flags.Files, (&sourceReader{in: in}).readValues(ctx, file, stdin))
	}
	flags.SetJSON, flags.Set, flags.SetString, flags.SetFile = o.setJSON, o.set, o.setString, o.setFile
	flags.ReadFile = textFileReader(stdin, in.files.texts)
	in.filesRead = append(in.filesRead, flags.SetFilePaths()...)
	in.Overrides.Parameters = in.mergePairs("--param", nil, o.parameters)

	from := &in.Spec.Source
	from.Images = in.mergePairs("--image", from.Images, o.images)
	if o.changed("resolve-images") {
		from.ResolveImages = o.resolveImages
	}
	if len(in.Spec.Sources) == 0 {
		o.chart.override(in)
	} else if o.replacesSource || o.chart != (chartOptions{}) {
		in.addFatal(problem.New("the application has several sources, and the flags cannot say which of them to replace",
			"Change spec.sources instead of passing manifests, -k, --chart, --repo or --version."))
	}
}

// textFileReader returns the function that reads the files of --set-file. It reads each only once, because stdin can be one of them.
func textFileReader(stdin io.Reader, contents map[string]string) func(string) (string, error) {
	return func(path string) (string, error) {
		if content, known := contents[path]; known {
			return content, nil
		}
		data, problems := source.ReadFile(path, stdin)
		at := problem.Origin{File: path}
		switch {
		case len(problems) > 0:
			return "", problems
		case source.IsEncrypted(data):
			return "", problem.List{{Origin: at, Cause: "--set-file does not decrypt SOPS files", Fix: "Pass the file with --values."}}
		case !utf8.Valid(data):
			return "", problem.List{{Origin: at, Cause: "--set-file needs UTF-8 text", Fix: "Save the file as UTF-8, or encode it in base64."}}
		}
		contents[path] = string(data)
		return contents[path], nil
	}
}

// override applies the flags on top of spec.source.chart, the reference to a remote chart.
func (o *chartOptions) override(in *input) {
	var chart v1alpha1.Chart
	if in.Spec.Source.Chart != nil {
		chart = *in.Spec.Source.Chart
	} else if !o.isRemote() {
		if o.repo != "" || o.version != "" || o.plainHTTP {
			in.addFatal(problem.New("--repo, --version and --plain-http only apply to a chart in a repository",
				"Remove them for a local chart. For a chart in a repository, pass --chart and --repo."))
		}
		return
	}
	name, repo := chart.Name, cmp.Or(o.repo, chart.Repo)
	if o.isRemote() {
		name, repo = o.name, o.repo
		chart.Version = ""
	}
	ref, err := helm.Reference(name, repo)
	in.addFatal(err)
	if len(in.Upload.Chart.Files) > 0 {
		in.addFatal(problem.New("there are two charts: "+in.Upload.Chart.Location+" and "+ref.Name, "List both in spec.sources."))
	}
	ref.Version = cmp.Or(o.version, ref.Version, chart.Version)
	ref.PlainHTTP = o.plainHTTP
	// Credentials must only be sent to the repository that they were configured for.
	if ref.Repo == strings.TrimSuffix(chart.Repo, "/") {
		ref.SecretRef = chart.SecretRef
		ref.PlainHTTP = ref.PlainHTTP || chart.PlainHTTP
	}
	in.Spec.Source.Chart = &ref
}

// downloadPrivateCharts turns each chart whose URL has a query string into a local chart. The query is often a token, and anyone who
// can read the Application would see it there.
func (in *input) downloadPrivateCharts(ctx context.Context) {
	for i, entry := range in.Spec.SourceEntries() {
		if entry.Chart == nil || !helm.HasQuery(*entry.Chart) || in.unrenderable {
			continue
		}
		if entry.Chart.SecretRef != nil {
			in.addFatal(problem.New("the chart's URL has a query string, which anyone who can read the Application would see",
				"Remove "+entry.Field+".chart.secretRef, so that this command downloads the chart and does not store its URL."))
			return
		}
		var problems problem.List
		upload := in.Upload.Source(entry.Name)
		upload.Chart, problems = in.files.charts.read(in, string(bundle.Sum(entry.Chart)), func(*source.SOPS) (bundle.Chart, problem.List) {
			chart, err := render.LocalFetcher().Fetch(ctx, *entry.Chart, nil)
			return chart, asProblems(err)
		})
		in.addFatal(problem.InSource(entry.Name, problems.Err()))
		in.Upload = in.Upload.WithSource(entry.Name, upload)
		spec.SourceAt(&in.Spec.ApplicationSpec, i).Chart = nil
	}
}

// mergePairs returns base with the NAME=VALUE flags in texts added.
// It identifies a malformed flag by position and does not quote it, because the text may be a secret value.
func (in *input) mergePairs(flag string, base map[string]string, texts []string) map[string]string {
	if len(texts) == 0 {
		return base
	}
	all := map[string]string{}
	maps.Copy(all, base)
	for i, text := range texts {
		name, value, ok := strings.Cut(text, "=")
		if !ok || name == "" {
			in.addFatal(problem.New(fmt.Sprintf("%s number %d is not of the form NAME=VALUE", flag, i+1), "Separate the name and value with =."))
		}
		all[name] = value
	}
	return all
}
