package web

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

// routeTable is a router that keeps the handler of each pattern.
type routeTable map[string]http.Handler

func (routes routeTable) Handle(pattern string, handler http.Handler) { routes[pattern] = handler }

func (routes routeTable) HandleFunc(pattern string, handler func(http.ResponseWriter, *http.Request)) {
	routes[pattern] = http.HandlerFunc(handler)
}

func TestEveryRouteOfTheAPIIsDocumented(t *testing.T) {
	routes := routeTable{}
	new(Server).route(routes)
	response := httptest.NewRecorder()
	routes["GET "+apiRoot+"/openapi.json"].ServeHTTP(response, httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/", nil))
	var document openAPIDocument
	if err := json.Unmarshal(response.Body.Bytes(), &document); err != nil {
		t.Fatal(err)
	}
	// mounts maps the path of each mount to the path whose routes it has.
	mounts := map[string]string{apiRoot + targetPath: apiRoot + applicationPath, apiRoot + homePath: apiRoot + pipelinePath}
	var check func(method, path string)
	check = func(method, path string) {
		if _, documented := document.Paths[path][strings.ToLower(method)]; !documented {
			t.Errorf("openapi.json lacks %s %s", method, path)
		}
		for mount, own := range mounts {
			// Below an application's pipeline, the mounts only lead back. See apiDescription.
			if rest, found := strings.CutPrefix(path, own); found && !strings.HasPrefix(path, apiRoot+homePath) {
				check(method, mount+rest)
			}
		}
	}
	for pattern := range routes {
		method, path, _ := strings.Cut(pattern, " ")
		isMount := mounts[strings.TrimSuffix(path, "/{rest...}")] != ""
		if strings.HasPrefix(path, apiRoot) && path != apiRoot+"/" && !isMount {
			check(method, path)
		}
	}
}
