package helm

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	chart "helm.sh/helm/v4/pkg/chart/v2"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/problem"
)

// Load reads a chart from a folder or an archive. It fetches the dependencies that a folder lacks, and writes none into it.
func (f Fetcher) Load(ctx context.Context, path string) (bundle.Chart, error) {
	if filepath.Base(path) == chartFile {
		path = filepath.Dir(path)
	}
	p := packer{files: map[string][]byte{}}
	if err := f.loadInto(ctx, &p, "", path); err != nil {
		return bundle.Chart{}, err
	}
	return p.chart(path)
}

func (f Fetcher) loadInto(ctx context.Context, p *packer, prefix, path string) error {
	own := packer{files: map[string][]byte{}, spent: p.spent}
	if err := own.addPath("", path); err != nil {
		return refuse(path, "this chart cannot be read: "+err.Error(), "Name a chart's folder or its .tgz; for a repository, add --repo.")
	}
	c, err := own.chart(path)
	if err != nil {
		return err
	}
	p.spent = own.spent
	for name, data := range c.Files {
		p.files[prefix+name] = data
	}
	loaded, _ := load(c) // it has just loaded
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return err
	}
	for _, dependency := range missing(loaded) {
		place := prefix + "charts/" + dependency.Name + "-" + bundle.Short(bundle.Sum(dependency.Version), 6) + "/"
		if err := f.addDependency(ctx, p, place, path, dependency); err != nil {
			if problems, ok := errors.AsType[problem.List](err); ok {
				return refuse(filepath.Join(path, chartFile), "the dependency "+dependency.Name+": "+problems[0].String(), problems[0].Fix)
			}
			return err
		}
	}
	return nil
}

// missing returns the dependencies that are not in charts/, at the versions of the lock file if there is one.
func missing(c *chart.Chart) []chart.Dependency {
	var absent []chart.Dependency
	for i, wanted := range c.Metadata.Dependencies {
		if slices.ContainsFunc(c.Dependencies(), func(present *chart.Chart) bool { return present.Name() == wanted.Name }) {
			continue
		}
		dependency := chart.Dependency{Name: wanted.Name, Version: wanted.Version, Repository: wanted.Repository}
		if c.Lock != nil && i < len(c.Lock.Dependencies) && c.Lock.Dependencies[i].Name == wanted.Name && allows(wanted.Version, c.Lock.Dependencies[i].Version) {
			dependency.Version = c.Lock.Dependencies[i].Version
		}
		if !slices.ContainsFunc(absent, func(d chart.Dependency) bool { return d.Name == dependency.Name && d.Version == dependency.Version }) {
			absent = append(absent, dependency)
		}
	}
	return absent
}

func (f Fetcher) addDependency(ctx context.Context, p *packer, prefix, parent string, dependency chart.Dependency) error {
	repo := dependency.Repository
	if folder, local := strings.CutPrefix(repo, "file://"); local {
		if strings.Count(prefix, "/") > maxDepth {
			return problem.New("charts depend on each other in a circle", "Remove one of those dependencies.")
		}
		if !filepath.IsAbs(folder) {
			folder = filepath.Join(parent, folder)
		}
		return f.loadInto(ctx, p, prefix, folder)
	}
	if repo == "" {
		return problem.New("it is not in charts/, and names no repository", "Put it in charts/, or give it a repository.")
	}
	ref, err := Reference(dependency.Name, strings.TrimPrefix(strings.TrimPrefix(repo, "@"), "alias:"))
	if err != nil {
		return err
	}
	ref.Version = dependency.Version
	data, err := f.download(ctx, ref, nil)
	if err != nil {
		return err
	}
	if err := p.addArchive(prefix, data); err != nil {
		return unusable(ref, err)
	}
	return nil
}

func unusable(ref v1alpha1.Chart, err error) error {
	return refuse(Place(ref), fmt.Sprint("this chart cannot be read: ", err), "Tell whoever publishes it, or pick another version.")
}
