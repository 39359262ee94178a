package realnode

import (
	"fmt"
	"strings"

	"sluice.dev/sluice/test/harness"
)

// forever is a patience, and a Job's length in seconds, that no test outlives.
const (
	forever        = "1h"
	foreverSeconds = 3600
)

// deploy releases the documents as the application shop.
func deploy(s *harness.Space, patience string, documents ...string) *harness.Process {
	s.TB.Helper()
	s.Write("app.yaml", documents...)
	return s.Start("deploy", "shop", "-f", "app.yaml", "--patience", patience)
}

func reading(kind, name string) string {
	return fmt.Sprintf("envFrom: [{%sRef: {name: %s}}],", kind, name)
}

func after(object string) string {
	return fmt.Sprintf("annotations: {sluice.dev/depends-on: %s},", object)
}

// pods returns the UID and restart count of each of a workload's pods, once none is on its way out.
func pods(s *harness.Space, app string) string {
	s.TB.Helper()
	var found string
	s.Eventually("the old pods of "+app+" are gone", func() bool {
		found = s.Kubectl("get", "pods", "-l", "app="+app, "-o",
			`jsonpath={range .items[*]}{.metadata.uid}/{.status.containerStatuses[0].restartCount}/{.metadata.deletionTimestamp};{end}`)
		return strings.Count(found, ";") == strings.Count(found, "/;")
	})
	return found
}

// answer returns the message that a workload's only pod serves.
func answer(s *harness.Space, app string) string {
	s.TB.Helper()
	pods(s, app)
	pod := s.Kubectl("get", "pods", "-l", "app="+app, "-o", "name")
	return s.Kubectl("exec", pod, "--", "/app", "get", "http://127.0.0.1:8080/")
}

// runs counts the pods that Jobs of this name have ever made. Events outlive both.
func runs(s *harness.Space, job string) int {
	s.TB.Helper()
	var events []string
	s.Eventually("job/"+job+" has run", func() bool {
		events = strings.Fields(s.Kubectl("get", "events", "-o", "name", "--field-selector", "reason=SuccessfulCreate,involvedObject.name="+job))
		return len(events) > 0
	})
	return len(events)
}

func awaitRunning(s *harness.Space, app string) {
	s.TB.Helper()
	s.Eventually("a pod of "+app+" runs", func() bool {
		return s.Kubectl("get", "pods", "-l", "app="+app, "--field-selector", "status.phase=Running", "-o", "name") != ""
	})
}
