// Package helm reads, fetches and renders Helm charts, through Helm's own loader and engine.
// Charts are held in memory: no archive is ever unpacked on disk.
package helm

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/loader/archive"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"helm.sh/helm/v4/pkg/ignore"
	"sigs.k8s.io/yaml"

	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/source"
)

const (
	chartFile  = "Chart.yaml"
	valuesFile = "values.yaml"
	// maxDepth ends symbolic links and archives that hold themselves.
	maxDepth = 40
)

var errTooLarge = fmt.Errorf("it is over the limit of %d MiB, unpacked", source.MaxInputBytes>>20)

// IsChart reports whether a path is a chart's folder, its Chart.yaml or an archive.
func IsChart(path string) bool {
	_, err := os.Stat(filepath.Join(path, chartFile))
	return err == nil || filepath.Base(path) == chartFile || isArchive(path)
}

func isArchive(name string) bool {
	return strings.HasSuffix(name, ".tgz") || strings.HasSuffix(name, ".tar.gz")
}

func refuse(place, cause, fix string) error {
	return problem.List{{Origin: problem.Origin{File: place}, Cause: cause, Fix: fix}}
}

// packer gathers a chart's files, with the archives among its dependencies unpacked, within one limit.
type packer struct {
	files map[string][]byte
	spent int64
}

func (p *packer) spend(size int64) error {
	if p.spent += size; p.spent > source.MaxInputBytes {
		return errTooLarge
	}
	return nil
}

func (p *packer) add(name string, data []byte) error {
	if path.Ext(name) == ".tgz" && isDependency(name) {
		return p.addArchive(strings.TrimSuffix(name, ".tgz")+"/", data)
	}
	p.files[name] = bytes.TrimPrefix(data, []byte("\uFEFF"))
	return nil
}

// isDependency reports whether a path is of the form charts/A, charts/A/charts/B and so on.
func isDependency(name string) bool {
	parts := strings.Split(name, "/")
	for i := 0; i < len(parts); i += 2 {
		if parts[i] != "charts" {
			return false
		}
	}
	return len(parts)%2 == 0
}

func (p *packer) addArchive(prefix string, data []byte) error {
	unzipped, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return errors.New("this is not a gzipped archive")
	}
	// Measured first, so that it takes no memory to refuse one that is too large.
	size, _ := io.Copy(io.Discard, io.LimitReader(unzipped, source.MaxInputBytes+1))
	if err := p.spend(size); err != nil {
		return err
	}
	if strings.Count(prefix, "/") > maxDepth {
		return errors.New("its dependencies are nested too deeply")
	}
	files, err := archive.LoadArchiveFiles(bytes.NewReader(data))
	for _, file := range files {
		if err == nil {
			err = p.add(prefix+file.Name, file.Data)
		}
	}
	return err
}

func (p *packer) addFolder(prefix, root string) error {
	rules := ignore.Empty()
	if data, err := os.ReadFile(filepath.Join(root, ignore.HelmIgnore)); err == nil {
		if rules, err = ignore.Parse(bytes.NewReader(data)); err != nil {
			return fmt.Errorf("%s: %w", ignore.HelmIgnore, err)
		}
	}
	rules.AddDefaults()
	var walk func(name string) error
	walk = func(name string) error {
		file := filepath.Join(root, filepath.FromSlash(name))
		info, err := os.Stat(file)
		switch {
		case err != nil:
			return err
		// These change without the chart changing.
		case name == ".git" || name == "sluice.yaml" || (name != "." && rules.Ignore(name, info)):
			return nil
		case strings.Count(name, "/") > maxDepth:
			return errors.New("its folders are nested too deeply, or a link leads in a circle")
		case info.Mode().IsRegular():
			if err := p.spend(info.Size()); err != nil {
				return err
			}
			data, err := os.ReadFile(file)
			if err != nil {
				return err
			}
			return p.add(prefix+name, data)
		case !info.IsDir():
			return fmt.Errorf("%s is not a regular file", name)
		}
		entries, err := os.ReadDir(file)
		for _, entry := range entries {
			if err == nil {
				err = walk(path.Join(name, entry.Name()))
			}
		}
		return err
	}
	return walk(".")
}

func (p *packer) addPath(prefix, name string) error {
	info, err := os.Stat(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return errors.New("no such file or folder")
	case err != nil:
		return err
	case info.IsDir():
		if _, err := os.Stat(filepath.Join(name, chartFile)); err != nil {
			return errors.New("it has no " + chartFile)
		}
		return p.addFolder(prefix, name)
	case !info.Mode().IsRegular():
		return errors.New("this is neither a folder nor an archive")
	case info.Size() > source.MaxInputBytes:
		return errTooLarge
	}
	data, err := os.ReadFile(name)
	if err != nil {
		return err
	}
	return p.addArchive(prefix, data)
}

// chart returns what has been gathered. Its defaults are put in one form, so that a comment among them makes no release.
func (p *packer) chart(place string) (bundle.Chart, error) {
	for _, name := range []string{chartFile, valuesFile} {
		data, has := p.files[name]
		if !has {
			continue
		}
		layer, err := ParseValues(filepath.Join(place, name), data)
		if err != nil {
			return bundle.Chart{}, err
		}
		if name == valuesFile {
			p.files[name] = layer.canonical()
		} else {
			// As JSON, `version: 1.10` would lose its zero.
			p.files[name] = []byte(layer.text)
		}
	}
	c := bundle.Chart{Place: place, Files: p.files}
	_, err := load(c)
	return c, err
}

func load(c bundle.Chart) (*chart.Chart, error) {
	var files []*archive.BufferedFile
	for _, name := range slices.Sorted(maps.Keys(c.Files)) {
		files = append(files, &archive.BufferedFile{Name: name, Data: c.Files[name]})
	}
	loaded, err := loader.LoadFiles(files)
	if err != nil {
		return nil, refuse(c.Place, "Helm cannot load this chart: "+err.Error(), "Mend it; `helm lint` says more.")
	}
	return loaded, nil
}

// NameOf returns a chart's name and version, as helm list shows them.
func NameOf(c bundle.Chart) string {
	var metadata chart.Metadata
	_ = yaml.Unmarshal(c.Files[chartFile], &metadata) // rendering reports one that is wrong
	name := metadata.Name + "-" + metadata.Version
	return strings.ToValidUTF8(name[:min(len(name), 200)], "")
}
