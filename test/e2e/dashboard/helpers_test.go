package dashboard

import (
	"io"
	"net/http"
	"net/url"
	"strings"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/test/harness"
)

const gated = `steps: [{name: qa, gate: {}, when: "!release.first"}, {name: all, apply: {}}]`

// server is a running `sluice ui`.
type server struct {
	*harness.Space
	process       *harness.Process
	origin, token string
}

func serve(s *harness.Space, flags ...string) *server {
	s.TB.Helper()
	process := s.Start(append([]string{"ui", "--no-open"}, flags...)...).Await("Ctrl-C stops it")
	s.Eventually("the URL is printed", func() bool { return strings.Contains(process.Stdout(), "\n") })
	first, _, _ := strings.Cut(process.Stdout(), "\n")
	address, err := url.Parse(first)
	if err != nil {
		s.TB.Fatal(err)
	}
	return &server{s, process, "http://" + address.Host, address.Query().Get("token")}
}

func (s *server) shop() string { return "/apps/" + s.Namespace + "/shop" }

func (s *server) api(path string) string { return "/api/v1/namespaces/" + s.Namespace + path }

type httpResult struct {
	code   int
	header http.Header
	body   string
}

// send makes a GET request, or a POST if there is a body. It sets only the given headers, which alternate names and values.
func (s *server) send(path, body string, headers ...string) httpResult {
	s.TB.Helper()
	method := http.MethodGet
	if body != "" {
		method = http.MethodPost
	}
	request, err := http.NewRequestWithContext(s.TB.Context(), method, s.origin+path, strings.NewReader(body))
	if err != nil {
		s.TB.Fatal(err)
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		s.TB.Fatal(err)
	}
	defer func() { _ = response.Body.Close() }()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		s.TB.Fatal(err)
	}
	return httpResult{response.StatusCode, response.Header, string(text)}
}

// call makes an authenticated request, checks the response's status code and texts, and returns its body.
func (s *server) call(path, body string, code int, texts ...string) string {
	s.TB.Helper()
	a := s.send(path, body, "Authorization", "Bearer "+s.token)
	if a.code != code {
		s.TB.Fatalf("%s %s: status %d, want %d: %s", path, body, a.code, code, a.body)
	}
	for _, text := range texts {
		if !strings.Contains(a.body, text) {
			s.TB.Errorf("%s: the response lacks %q: %s", path, text, a.body)
		}
	}
	return a.body
}

func write(s *harness.Space, spec string, documents ...string) {
	s.TB.Helper()
	s.Write("sluice.yaml", harness.Application("shop", strings.Split(spec, "\n")...))
	s.Write("k8s/app.yaml", documents...)
}

// deploy releases one ConfigMap, and stops at the first gate.
func deploy(s *harness.Space, spec, message string) {
	s.TB.Helper()
	write(s, spec, harness.ConfigMap("config", message))
	s.Sluice("deploy", "--wait=gate").Exits(0)
}

func awaitSecondReleaseComplete(s *harness.Space) {
	s.TB.Helper()
	s.Eventually("release 2 is complete", func() bool {
		return s.Field("releases.sluice.dev/shop-2", ".status.phase") == string(v1alpha1.PhaseComplete)
	})
}

func signals(s *harness.Space) string {
	s.TB.Helper()
	return s.Kubectl("get", "signals.sluice.dev", "-o", "name")
}
