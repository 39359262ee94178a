package image

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"
	"golang.org/x/sync/errgroup"

	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/problem"
)

const (
	resolveTimeout = time.Minute
	concurrency    = 8
)

// Resolver asks registries what their tags stand for.
type Resolver struct {
	Transport *http.Transport
	// PullSecrets hold .dockerconfigjson files. They come before the logins on this machine, which UserLogins allows.
	PullSecrets [][]byte
	UserLogins  bool
}

// Pin adds its digest to each image that has none, in place.
func (r Resolver) Pin(ctx context.Context, objects []bundle.Object) error {
	users, first := map[string][]Container{}, map[string]bundle.Object{}
	for _, object := range objects {
		for _, c := range Containers(object) {
			if image := c.Image(); strings.TrimSpace(image) != "" && !strings.Contains(image, "@") {
				if len(users[image]) == 0 {
					first[image] = object
				}
				users[image] = append(users[image], c)
			}
		}
	}
	var mu sync.Mutex
	var problems problem.List
	var asking errgroup.Group
	asking.SetLimit(concurrency)
	for image, containers := range users {
		asking.Go(func() error {
			digest, err := r.digestOf(ctx, image)
			mu.Lock()
			defer mu.Unlock()
			if err != nil {
				problems = append(problems, first[image].Problem("", fmt.Sprintf("the image %s cannot be resolved: %s", image, err),
					"Check the tag, and log in with `docker login` or an imagePullSecret; or leave out --resolve-images."))
				return nil
			}
			for _, c := range containers {
				c["image"] = image + "@" + digest
			}
			return nil
		})
	}
	_ = asking.Wait() // each failure is among the problems
	return cmp.Or(ctx.Err(), problems.Err())
}

func (r Resolver) digestOf(ctx context.Context, image string) (string, error) {
	ref, err := name.ParseReference(image)
	if err != nil {
		return "", errors.New("it is not the name of an image")
	}
	ctx, cancel := context.WithTimeout(ctx, resolveTimeout)
	defer cancel()
	// Not every registry gives a digest for a HEAD.
	found, err := remote.Get(ref, remote.WithContext(ctx), remote.WithTransport(r.Transport), remote.WithAuthFromKeychain(r), remote.WithRetryBackoff(remote.Backoff{Steps: 1}))
	if answer, answered := errors.AsType[*transport.Error](err); answered {
		return "", fmt.Errorf("its registry answers %d %s", answer.StatusCode, http.StatusText(answer.StatusCode))
	} else if err != nil {
		return "", err
	}
	return found.Digest.String(), nil
}

// Resolve returns the login for a registry.
func (r Resolver) Resolve(registry authn.Resource) (authn.Authenticator, error) {
	for _, config := range r.PullSecrets {
		if username, password := LoginIn(config, registry.RegistryStr()); username != "" {
			return &authn.Basic{Username: username, Password: password}, nil
		}
	}
	if r.UserLogins {
		return authn.DefaultKeychain.Resolve(registry)
	}
	return authn.Anonymous, nil
}

// LoginIn returns the login that a .dockerconfigjson has for a host, if any.
func LoginIn(config []byte, host string) (username, password string) {
	var file struct {
		Auths map[string]authn.AuthConfig `json:"auths"`
	}
	_ = json.Unmarshal(config, &file) // one that cannot be read has no login
	wanted, _ := name.NewRegistry(host)
	for address, login := range file.Auths {
		address, _, _ = strings.Cut(strings.TrimPrefix(strings.TrimPrefix(address, "https://"), "http://"), "/")
		if registry, err := name.NewRegistry(address); err == nil && registry.Name() == wanted.Name() {
			return login.Username, login.Password
		}
	}
	return "", ""
}
