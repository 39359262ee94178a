package readiness_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"sluice.dev/sluice/pkg/readiness"
)

const (
	podReady = `conditions: [{type: Ready, status: "True"}]`
	running  = `ready: true, state: {running: {}}`
	exited   = `{terminated: {exitCode: 3, reason: Error}}`
	backOff  = `state: {waiting: {reason: CrashLoopBackOff}}, lastState: ` + exited
	badName  = `state: {waiting: {reason: InvalidImageName, message: "must be lowercase"}}`
)

func waiting(reason, message string) string {
	return fmt.Sprintf("state: {waiting: {reason: %s, message: %q}}", reason, message)
}

func barePod(spec, status string) string {
	return fmt.Sprintf("apiVersion: v1, kind: Pod, metadata: {name: p, uid: p}, spec: {%s}, status: {%s}", spec, status)
}

func app(status string) string { return "containerStatuses: [{name: app, image: web, " + status + "}]" }

func TestPod(t *testing.T) {
	const (
		sidecar = `initContainers: [{name: proxy, restartPolicy: Always}]`
		done    = `state: {terminated: {exitCode: 0}}`
	)
	creating := barePod("", app(waiting("ContainerCreating", "")))
	missing := event("p", "FailedMount", `MountVolume.SetUp failed for volume "v" : configmap "c" not found`, 9)
	cases{
		"ready":        {alone(barePod("", podReady+", "+app(running))), "Ready", ""},
		"succeeded":    {alone(barePod("", "phase: Succeeded")), "Ready", ""},
		"still to end": {alone(barePod("restartPolicy: Never", podReady)), "Progressing", "not finished"},
		"serving":      {alone(barePod("restartPolicy: Never, containers: [{readinessProbe: {}}]", podReady)), "Ready", ""},
		"evicted":      {alone(barePod("", "phase: Failed, reason: Evicted, message: low on memory")), "Failed", "low on memory"},
		"invalid name": {alone(barePod("", app(badName))), "Failed", "pod p, container app: InvalidImageName: must be lowercase"},
		"never pull":   {alone(barePod("", app(waiting("ErrImageNeverPull", "absent")))), "Failed+MayHeal", "absent"},
		"no secret":    {alone(barePod("", app(waiting("CreateContainerConfigError", "no secret")))), "Failed+MayHeal", "no secret"},
		"exits with 0": {alone(barePod("", app(done))), "Failed+MayHeal", "exit code 0"},
		"no restart":   {alone(barePod("restartPolicy: Never", app("state: "+exited))), "Failed", "exit code 3"},
		"start error": {
			alone(barePod("", app(waiting("RunContainerError", "x")+", lastState: {terminated: {exitCode: 128, reason: StartError, message: no such file}}"))),
			"Failed+MayHeal", "exit code 128 (StartError): no such file",
		},
		"init crashes":    {alone(barePod("", "initContainerStatuses: [{name: setup, "+backOff+"}]")), "Failed+MayHeal", "init container setup"},
		"init got there":  {alone(barePod("", "initContainerStatuses: [{name: setup, restartCount: 2, "+done+"}]")), "Progressing", ""},
		"sidecar exits":   {alone(barePod(sidecar, "initContainerStatuses: [{name: proxy, "+done+"}]")), "Failed+MayHeal", "container proxy"},
		"sidecar stopped": {alone(barePod("restartPolicy: Never, "+sidecar, "initContainerStatuses: [{name: proxy, state: "+exited+"}], "+app(done))), "Progressing", ""},
		"restarted long ago": {
			alone(barePod("", podReady+", "+app("ready: true, restartCount: 1, state: {running: {startedAt: "+ago(10)+"}}"))), "Ready", "",
		},
		"unschedulable": {
			alone(barePod("", `conditions: [{type: PodScheduled, status: "False", reason: Unschedulable, message: "1 Insufficient cpu."}]`)),
			"Progressing+Held", "Insufficient cpu",
		},
		"missing volume":  {scene{object: creating, events: []string{missing}}, "Failed+MayHeal", `configmap "c" not found`},
		"volume appeared": {scene{object: creating, events: []string{missing, event("p", "Pulling", "", 2)}}, "Progressing", ""},
		"a namesake's":    {scene{object: creating, events: []string{event("earlier", "FailedMount", `secret "s" not found`, 1)}}, "Progressing", ""},
		"slow to attach":  {scene{object: creating, events: []string{event("p", "FailedAttachVolume", "in use", 1)}}, "Progressing+Held", "in use"},
		"probe": {
			scene{
				object: barePod("", app("state: {running: {}}")),
				events: []string{event("p", "Unhealthy", "Readiness probe failed: HTTP probe failed with statuscode: 503", 1)},
			},
			"Progressing", "readiness probe is failing: HTTP status 503",
		},
	}.run(t)
}

func TestCrashLoopIsStable(t *testing.T) {
	for _, step := range []struct {
		status    string
		crashes   int32
		previous  bool
		recheckAt time.Time
	}{
		{status: "state: " + exited, crashes: 1},
		{status: backOff, crashes: 1, previous: true},
		{status: "restartCount: 1, state: {running: {}}, lastState: " + exited, crashes: 1, previous: true},
		{
			status:  "restartCount: 1, ready: true, state: {running: {startedAt: " + ago(1) + "}}, lastState: " + exited,
			crashes: 1, previous: true, recheckAt: now.Add(9 * time.Second),
		},
		{status: "restartCount: 1, state: " + exited + ", lastState: " + exited, crashes: 2},
		{status: "restartCount: 1, " + backOff, crashes: 2, previous: true},
	} {
		want := readiness.Verdict{
			State: readiness.Failed, MayHeal: true, Reason: "CrashLoopBackOff", RecheckAt: step.recheckAt,
			Message: "pod p, container app: CrashLoopBackOff: exit code 3 (Error)",
			Culprit: &readiness.Culprit{Pod: "p", Container: "app", Previous: step.previous, Crashes: step.crashes},
		}
		if diff := cmp.Diff(want, alone(barePod("", app(step.status))).judge(t)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", step.status, diff)
		}
	}
}

func TestImagePullIsStable(t *testing.T) {
	const cause = `failed to pull and unpack image "docker.io/web": failed to resolve reference: read udp 10.0.0.1:%d->10.0.0.2:53: refused`
	want := readiness.Verdict{
		State: readiness.Failed, MayHeal: true, Reason: "ImagePullBackOff",
		Message: `pod p, container app: ImagePullBackOff: cannot pull image "web": failed to resolve reference: read udp 10.0.0.1->10.0.0.2:53: refused`,
	}
	for name, s := range map[string]scene{
		"attempt": alone(barePod("", app(waiting("ErrImagePull", "rpc error: code = Unknown desc = "+fmt.Sprintf(cause, 4001))))),
		"pause":   alone(barePod("", app(waiting("ImagePullBackOff", `Back-off pulling image "web": ErrImagePull: `+fmt.Sprintf(cause, 4002))))),
		"pause on an older kubelet": {
			object: barePod("", app(waiting("ImagePullBackOff", `Back-off pulling image "web"`))),
			events: []string{event("p", "Failed", `Failed to pull image "web": `+fmt.Sprintf(cause, 4003), 1)},
		},
	} {
		if diff := cmp.Diff(want, s.judge(t)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}
