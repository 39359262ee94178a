package helm

import (
	"cmp"
	"fmt"
	"net/url"
	"os"
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/helmpath"
	"sigs.k8s.io/yaml"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/problem"
)

// repository is an entry that `helm repo add` has written.
type repository struct {
	Name     string `json:"name"`
	URL      string `json:"url"`
	Username string `json:"username"`
	Password string `json:"password"`
	CertFile string `json:"certFile"`
	KeyFile  string `json:"keyFile"`
	CAFile   string `json:"caFile"`
	Insecure bool   `json:"insecure_skip_tls_verify"`
	PassAll  bool   `json:"pass_credentials_all"`
}

func userRepositories() ([]repository, error) {
	file := cmp.Or(os.Getenv("HELM_REPOSITORY_CONFIG"), helmpath.ConfigPath("repositories.yaml"))
	data, err := os.ReadFile(file)
	if os.IsNotExist(err) {
		return nil, nil
	}
	var config struct {
		Repositories []repository `json:"repositories"`
	}
	if err != nil || yaml.Unmarshal(data, &config) != nil {
		return nil, refuse(file, "Helm's list of repositories cannot be read", "See what `helm repo list` makes of it.")
	}
	for i := range config.Repositories {
		r := &config.Repositories[i]
		if address, err := url.Parse(r.URL); err == nil && address.User != nil {
			r.Username = address.User.Username()
			r.Password, _ = address.User.Password()
			address.User = nil
			r.URL = address.String()
		}
		r.URL = strings.TrimSuffix(r.URL, "/")
	}
	return config.Repositories, nil
}

// IsRemote reports whether what --chart was given is no path, as Helm would have it.
func IsRemote(name string) bool {
	if strings.Contains(name, "://") {
		return true
	}
	if _, err := os.Stat(name); err == nil || strings.HasPrefix(name, ".") || isArchive(name) {
		return false
	}
	repo, chart, _ := strings.Cut(name, "/")
	return repo != "" && chart != "" && !strings.Contains(chart, "/")
}

// Reference turns a chart as Helm takes it into one that needs no local settings: a name with a
// repository's URL or name, REPOSITORY/NAME, oci://HOST/PATH/NAME[:TAG], or the URL of an archive.
func Reference(name, repo string) (v1alpha1.Chart, error) {
	ref := v1alpha1.Chart{Repo: repo, Name: name}
	if repo == "" {
		ref.Repo, ref.Name = path.Split(name)
	}
	ref.Repo = strings.TrimSuffix(ref.Repo, "/")
	if bare, tag, tagged := strings.Cut(ref.Name, ":"); tagged && !strings.Contains(ref.Name, "@") {
		ref.Name, ref.Version = bare, tag
	}
	if !strings.Contains(ref.Repo, "://") {
		known, err := userRepositories()
		if err != nil {
			return ref, err
		}
		i := slices.IndexFunc(known, func(r repository) bool { return r.Name == ref.Repo })
		if i < 0 {
			return ref, refuse(strings.TrimPrefix(path.Join(repo, name), "/"), fmt.Sprintf("there is no such chart here, and Helm knows no repository called %q", ref.Repo),
				"Check the path; or pass the repository's URL with --repo, or add it with `helm repo add`.")
		}
		ref.Repo = known[i].URL
	}
	return ref, checkReference(ref)
}

// checkReference quotes nothing of a URL that may hold a token.
func checkReference(ref v1alpha1.Chart) error {
	address, err := url.Parse(ref.Repo + "/" + ref.Name)
	switch {
	case err != nil || address.Host == "" || !slices.Contains([]string{"http", "https", "oci"}, address.Scheme):
		return problem.New("the chart's repository is not a URL that begins with https://, http:// or oci://", "Write it as in https://HOST/charts or oci://HOST/charts.")
	case address.User != nil || address.RawQuery != "":
		return problem.New("the chart's URL holds a login or a query, which all who may read the Application would see", "Log in with `helm repo add` or `helm registry login`, or use spec.source.chart.secretRef.")
	case ref.Name == "":
		return problem.New("the chart has no name", "Name it, with --chart or spec.source.chart.name.")
	}
	return nil
}

// Place names a chart in messages.
func Place(ref v1alpha1.Chart) string { return strings.TrimSuffix(ref.Repo, "/") + "/" + ref.Name }
