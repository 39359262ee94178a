package helm

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"

	"github.com/Masterminds/semver/v3"
	"helm.sh/helm/v4/pkg/registry"
	"oras.land/oras-go/v2/errdef"
	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/errcode"
)

func (s *session) fromRegistry() ([]byte, error) {
	data, err := s.pull(s.ref.PlainHTTP)
	// As with Docker, a registry on this machine needs no TLS.
	if host := (&url.URL{Host: s.host()}).Hostname(); errors.Is(err, http.ErrSchemeMismatch) && (host == "localhost" || net.ParseIP(host).IsLoopback()) {
		data, err = s.pull(true)
	}
	answer, answered := errors.AsType[*errcode.ErrorResponse](err)
	switch {
	case answered:
		return nil, status(answer.StatusCode)
	case errors.Is(err, errdef.ErrNotFound):
		return nil, status(http.StatusNotFound)
	case errors.Is(err, auth.ErrBasicCredentialNotFound):
		return nil, status(http.StatusUnauthorized)
	case errors.Is(err, http.ErrSchemeMismatch):
		return nil, refuse(Place(s.ref), "the registry has no TLS", "If that is meant, pass --plain-http or set spec.source.chart.plainHTTP.")
	}
	return data, err
}

func (s *session) pull(plain bool) ([]byte, error) {
	client := &http.Client{Transport: s}
	options := []registry.ClientOption{registry.ClientOptHTTPClient(client), registry.ClientOptEnableCache(true)}
	if s.userLogins {
		options = append(options, registry.ClientOptCredentialsFile(os.Getenv("HELM_REGISTRY_CONFIG")))
	} else {
		options = append(options, registry.ClientOptAuthorizer(auth.Client{Client: client, Cache: auth.NewCache(), Credential: func(context.Context, string) (auth.Credential, error) {
			return auth.Credential{Username: s.Username, Password: s.Password}, nil
		}}))
	}
	if plain {
		options = append(options, registry.ClientOptPlainHTTP())
	}
	helm, err := registry.NewClient(options...)
	if err != nil {
		return nil, err
	}
	name, version := strings.TrimPrefix(Place(s.ref), "oci://"), s.ref.Version
	if !strings.Contains(s.ref.Name, "@") {
		if _, err := semver.StrictNewVersion(strings.TrimPrefix(version, "v")); err != nil {
			tags, err := helm.Tags(name)
			if err != nil {
				return nil, err
			}
			if version, err = s.pick(tags); err != nil {
				return nil, err
			}
		}
		name += ":" + version
	}
	pulled, err := helm.Pull(name)
	if err != nil {
		return nil, err
	}
	return pulled.Chart.Data, nil
}
