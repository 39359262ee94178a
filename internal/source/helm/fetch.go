package helm

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/Masterminds/semver/v3"
	"sigs.k8s.io/yaml"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/source"
)

const fetchTimeout = 5 * time.Minute

// Fetcher gets charts. It keeps no cache, since a chart can be published again under the same version.
type Fetcher struct {
	// Transport is the way to repositories.
	Transport *http.Transport
	// UserLogins lets it use what Helm and Docker have stored on this machine.
	UserLogins bool
	// Isolate has charts rendered in a process of their own.
	Isolate bool
}

// Get returns a document that a values schema refers to. It sends no login.
func (f Fetcher) Get(ctx context.Context, address string) (string, error) {
	parsed, err := url.Parse(address)
	if err != nil || (parsed.Scheme != "http" && parsed.Scheme != "https") {
		return "", errors.New("a schema may refer only to itself and to http and https")
	}
	ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	s := &session{ctx: ctx, transport: f.Transport}
	data, err := s.get(parsed, "")
	return string(data), err
}

// Fetch returns a chart. Secret is the data of its secretRef, if it has one.
func (f Fetcher) Fetch(ctx context.Context, ref v1alpha1.Chart, secret map[string][]byte) (bundle.Chart, error) {
	data, err := f.download(ctx, ref, secret)
	if err != nil {
		return bundle.Chart{}, err
	}
	p := packer{files: map[string][]byte{}}
	if err := p.addArchive("", data); err != nil {
		return bundle.Chart{}, unusable(ref, err)
	}
	return p.chart(ref.Name)
}

func (f Fetcher) download(ctx context.Context, ref v1alpha1.Chart, secret map[string][]byte) ([]byte, error) {
	if err := checkReference(ref); err != nil {
		return nil, err
	}
	limited, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	ref.Repo = strings.TrimSuffix(ref.Repo, "/")
	s, err := f.session(limited, ref, secret)
	if err != nil {
		return nil, err
	}
	defer s.transport.CloseIdleConnections()
	get := s.fromRepository
	if strings.HasPrefix(ref.Repo, "oci://") {
		get = s.fromRegistry
	}
	data, err := get()
	if err == nil || ctx.Err() != nil || errors.As(err, new(problem.List)) {
		return data, cmp.Or(ctx.Err(), err)
	}
	return nil, s.explain(err)
}

// status is an answer other than 200.
type status int

func (s status) Error() string {
	return fmt.Sprintf("it answers %d %s", int(s), http.StatusText(int(s)))
}

func (s *session) explain(err error) error {
	place := Place(s.ref)
	switch code, _ := errors.AsType[status](err); code {
	case http.StatusUnauthorized, http.StatusForbidden:
		fix := "Log in with `helm repo add --username` or `helm registry login`, or name a Secret in spec.source.chart.secretRef."
		if s.ref.SecretRef != nil {
			fix = "Correct the login in secret/" + s.ref.SecretRef.Name + "."
		}
		return refuse(place, "the login is missing or wrong: "+code.Error(), fix)
	case http.StatusNotFound:
		return refuse(place, strings.TrimSpace("there is no such chart "+s.ref.Version)+": "+code.Error(), "Check the repository, the name and the version.")
	}
	// The URL may be one that a redirect has signed.
	if failure, ok := errors.AsType[*url.Error](err); ok {
		err = failure.Err
	}
	return refuse(place, "the chart cannot be fetched: "+err.Error(), "Check the repository's address, and try again.")
}

// indexEntry is a version of a chart in a repository's index.
type indexEntry struct {
	Version string   `json:"version"`
	URLs    []string `json:"urls"`
	Digest  string   `json:"digest"`
}

func (s *session) fromRepository() ([]byte, error) {
	base, _ := url.Parse(s.ref.Repo + "/") // checkReference has parsed it
	if isArchive(s.ref.Name) {
		return s.get(base, s.ref.Name)
	}
	data, err := s.get(base, "index.yaml")
	if err != nil {
		return nil, err
	}
	var index struct {
		Entries map[string][]indexEntry `json:"entries"`
	}
	if yaml.Unmarshal(data, &index) != nil || index.Entries == nil {
		return nil, refuse(s.ref.Repo, "its index.yaml is not that of a chart repository", "Check the repository's address.")
	}
	releases, listed := index.Entries[s.ref.Name]
	if !listed {
		fix := "Check the name; `helm search repo` lists those that there are."
		if nearest := problem.Nearest(s.ref.Name, slices.Collect(maps.Keys(index.Entries))); nearest != "" {
			fix = "Did you mean " + nearest + "?"
		}
		return nil, refuse(s.ref.Repo, "the repository has no chart "+s.ref.Name, fix)
	}
	byVersion := map[string]indexEntry{}
	for _, r := range slices.Backward(releases) {
		if len(r.URLs) > 0 {
			byVersion[r.Version] = r
		}
	}
	version, err := s.pick(slices.Collect(maps.Keys(byVersion)))
	if err != nil {
		return nil, err
	}
	chosen := byVersion[version]
	if data, err = s.get(base, chosen.URLs[0]); err != nil {
		return nil, err
	}
	if sum := strings.TrimPrefix(chosen.Digest, "sha256:"); len(sum) == 2*sha256.Size && !strings.EqualFold(sum, fmt.Sprintf("%x", sha256.Sum256(data))) {
		return nil, refuse(Place(s.ref), "the archive of version "+version+" is not the one that index.yaml lists", "If it is being published, try again; or have `helm repo index` run anew.")
	}
	return data, nil
}

// pick returns the wanted version, or else the newest in its range.
func (s *session) pick(versions []string) (string, error) {
	if slices.Contains(versions, s.ref.Version) {
		return s.ref.Version, nil
	}
	var known []*semver.Version
	for _, text := range versions {
		if version, err := semver.NewVersion(text); err == nil {
			known = append(known, version)
		}
	}
	slices.SortFunc(known, func(a, b *semver.Version) int { return cmp.Or(b.Compare(a), cmp.Compare(b.Original(), a.Original())) })
	var newest []string
	for _, version := range known {
		if allows(s.ref.Version, version.Original()) {
			return version.Original(), nil
		}
		newest = append(newest, version.Original())
	}
	return "", refuse(Place(s.ref), "there is no version "+cmp.Or(s.ref.Version, "that is not a pre-release"), fmt.Sprintf("Name one with --version; the newest are %v.", newest[:min(5, len(newest))]))
}

func allows(wanted, version string) bool {
	constraint, err := semver.NewConstraint(cmp.Or(wanted, "*"))
	if err != nil {
		return false
	}
	parsed, err := semver.NewVersion(version)
	return err == nil && constraint.Check(parsed)
}

func (s *session) get(base *url.URL, reference string) ([]byte, error) {
	address, err := base.Parse(reference)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(s.ctx, http.MethodGet, address.String(), http.NoBody)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Cache-Control", "no-cache")
	if s.Username+s.Password != "" && (s.PassAll || (address.Scheme == base.Scheme && address.Host == base.Host)) {
		request.SetBasicAuth(s.Username, s.Password)
	}
	response, err := (&http.Client{Transport: s}).Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close() //nolint:errcheck // Nothing was written.
	if response.StatusCode != http.StatusOK {
		return nil, status(response.StatusCode)
	}
	return io.ReadAll(response.Body)
}

// RoundTrip bounds each request in time and size, also those of Helm's registry client, which takes no context.
func (s *session) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := s.transport.RoundTrip(request.WithContext(s.ctx))
	if err != nil {
		return nil, err
	}
	if response.ContentLength > source.MaxInputBytes {
		_ = response.Body.Close()
		return nil, errTooLarge
	}
	response.Body = http.MaxBytesReader(nil, response.Body, source.MaxInputBytes)
	return response, nil
}
