package helm

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net/http"
	"os"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/source/image"
)

// session is one download, with its login.
type session struct {
	ctx context.Context
	ref v1alpha1.Chart
	repository
	// userLogins says that a registry's login is to be found on this machine.
	userLogins bool
	transport  *http.Transport
}

func (f Fetcher) session(ctx context.Context, ref v1alpha1.Chart, secret map[string][]byte) (*session, error) {
	s := &session{ctx: ctx, ref: ref, transport: f.Transport.Clone(), userLogins: f.UserLogins && ref.SecretRef == nil}
	authority, certificate, key := secret["ca.crt"], secret[corev1.TLSCertKey], secret[corev1.TLSPrivateKeyKey]
	s.Username, s.Password = string(secret[corev1.BasicAuthUsernameKey]), string(secret[corev1.BasicAuthPasswordKey])
	if s.Username == "" {
		s.Username, s.Password = image.LoginIn(secret[corev1.DockerConfigJsonKey], s.host())
	}
	var unread [3]error
	if s.userLogins {
		known, err := userRepositories()
		if err != nil {
			return nil, err
		}
		if i := slices.IndexFunc(known, func(r repository) bool { return r.URL == ref.Repo || strings.HasPrefix(ref.Repo, r.URL+"/") }); i >= 0 {
			s.repository = known[i]
			authority, unread[0] = readIfNamed(s.CAFile)
			certificate, unread[1] = readIfNamed(s.CertFile)
			key, unread[2] = readIfNamed(s.KeyFile)
		}
	}
	config, err := tlsConfig(authority, certificate, key)
	if err = errors.Join(append(unread[:], err)...); err != nil {
		return nil, refuse(Place(ref), "the certificates for this repository cannot be used: "+err.Error(), "Give them in PEM.")
	}
	config.InsecureSkipVerify, s.transport.TLSClientConfig = s.Insecure, config
	// Some servers call a .tgz gzip-encoded, and it would arrive unpacked.
	s.transport.DisableCompression = true
	return s, nil
}

func (s *session) host() string {
	_, rest, _ := strings.Cut(s.ref.Repo, "://")
	host, _, _ := strings.Cut(rest, "/")
	return host
}

func readIfNamed(file string) ([]byte, error) {
	if file == "" {
		return nil, nil
	}
	return os.ReadFile(file)
}

func tlsConfig(authority, certificate, key []byte) (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if len(authority) > 0 {
		pool, err := x509.SystemCertPool()
		if err != nil {
			pool = x509.NewCertPool()
		}
		if !pool.AppendCertsFromPEM(authority) {
			return nil, errors.New("the authority holds no certificate")
		}
		config.RootCAs = pool
	}
	if len(certificate) == 0 {
		return config, nil
	}
	pair, err := tls.X509KeyPair(certificate, key)
	config.Certificates = []tls.Certificate{pair}
	return config, err
}
