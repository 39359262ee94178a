package controller

import (
	"net/http"
	"strings"
	"sync"
	"testing"

	"sluice.dev/sluice/test/harness"
)

func TestOnlyApplicationsOfOneAccountShareAWatch(t *testing.T) {
	t.Parallel()
	s := harness.Private(t)
	var mu sync.Mutex
	open := map[string]int{}
	count := func(account string, change int) int {
		mu.Lock()
		defer mu.Unlock()
		open[account] += change
		return open[account]
	}
	s.Behind(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if user := r.Header.Get("Impersonate-User"); r.URL.Query().Has("watch") && strings.HasSuffix(r.URL.Path, "/serviceaccounts") {
			account := user[strings.LastIndex(user, ":")+1:]
			count(account, 1)
			defer count(account, -1)
		}
		server.ServeHTTP(w, r)
	}).StartController()

	ours, theirs := s.Account("ours", "edit"), s.Account("theirs", "edit")
	for _, a := range []struct{ name, account string }{{"first", ours}, {"second", ours}, {"other", theirs}} {
		apply(s, a.name, []string{harness.ConfigMap(a.name, "one")}, a.account, "steps: [{name: cue, wait: {objects: [serviceaccount/for-"+a.name+"]}}]")
		await(s, "release/"+a.name+"-1", ".status.message", "for-"+a.name)
	}
	s.Eventually("each account has one watch", func() bool { return count("ours", 0) == 1 && count("theirs", 0) == 1 })

	// The watch outlives the application that opened it, and ends with the last.
	for _, name := range []string{"first", "second"} {
		s.Kubectl("create", "serviceaccount", "for-"+name)
		await(s, "sapp/"+name, ".status.phase", "Complete")
	}
	s.Eventually("only the other account has a watch", func() bool { return count("ours", 0) == 0 && count("theirs", 0) == 1 })
}
