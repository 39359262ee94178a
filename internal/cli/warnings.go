package cli

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"

	utilnet "k8s.io/apimachinery/pkg/util/net"
)

// maxWarnedObjects is the most objects that one warning names.
const maxWarnedObjects = 3

// harmlessWarnings holds the beginnings of the API server's warnings that need no action. A warning has nothing but its text.
var harmlessWarnings = []string{
	// The server does not check that format in a CRD's schema. Code generators write such formats into most CRDs.
	"unrecognized format ",
	// The field has no effect. Kubernetes 1.34.0 and 1.34.1 say this of every headless Service, even if it is not set.
	"spec.SessionAffinity is ignored for headless services",
}

// warningCollector gathers the API server's warnings from any goroutine, to be printed when they cannot disturb the live tree.
//
// The server's text does not say which object it is about, and client-go's warning handlers are not told the request. So the
// collector reads the responses itself, and gives "deployments/api, deployments/web: would violate PodSecurity …".
type warningCollector struct {
	mu       sync.Mutex
	warnings []serverWarning
}

type serverWarning struct {
	text    string
	objects []string
}

// wrap is a transport.WrapperFunc.
func (c *warningCollector) wrap(next http.RoundTripper) http.RoundTripper {
	return warningTransport{next: next, collector: c}
}

type warningTransport struct {
	next      http.RoundTripper
	collector *warningCollector
}

func (t warningTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := t.next.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	headers, _ := utilnet.ParseWarningHeaders(response.Header.Values("Warning")) // Malformed headers are ignored.
	for _, header := range headers {
		t.collector.add(header.Text, appliedObject(request))
	}
	return response, nil
}

// WrappedRoundTripper lets client-go reach the transport below, to close its idle connections.
func (t warningTransport) WrappedRoundTripper() http.RoundTripper { return t.next }

// appliedObject returns the RESOURCE/NAME of the object that a request applies, or "" for any other request.
func appliedObject(request *http.Request) string {
	segments := strings.Split(request.URL.Path, "/")
	if request.Method != http.MethodPatch || len(segments) < 2 {
		return ""
	}
	return strings.Join(segments[len(segments)-2:], "/")
}

func (c *warningCollector) add(text, object string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	i := slices.IndexFunc(c.warnings, func(w serverWarning) bool { return w.text == text })
	if i < 0 {
		i = len(c.warnings)
		c.warnings = append(c.warnings, serverWarning{text: text})
	}
	if object != "" && !slices.Contains(c.warnings[i].objects, object) {
		c.warnings[i].objects = append(c.warnings[i].objects, object)
	}
}

// list returns each distinct warning once, with its objects. It leaves out the harmless ones, unless all is set.
func (c *warningCollector) list(all bool) []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	var lines []string
	for _, w := range c.warnings {
		if all || !slices.ContainsFunc(harmlessWarnings, func(prefix string) bool { return strings.HasPrefix(w.text, prefix) }) {
			lines = append(lines, w.String())
		}
	}
	return lines
}

func (w serverWarning) String() string {
	if len(w.objects) == 0 {
		return w.text
	}
	names := strings.Join(slices.Sorted(slices.Values(w.objects))[:min(len(w.objects), maxWarnedObjects)], ", ")
	if more := len(w.objects) - maxWarnedObjects; more > 0 {
		names += fmt.Sprintf(" and %d more", more)
	}
	return names + ": " + w.text
}
