package report

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/program"
	"sluice.dev/sluice/internal/slicesx"
)

// releaseWith builds a release from one line for each task, "NAME ACTION STATE [undo]", each followed by
// indented lines for its objects, "KIND/NAME STATE [REASON]". changes has a KIND/NAME for each changed object.
func releaseWith(tasks string, changes ...string) Release {
	var status v1alpha1.ReleaseStatus
	for line := range strings.Lines(strings.TrimSpace(tasks)) {
		words := append(strings.Fields(line), "", "")
		if !strings.HasPrefix(strings.TrimLeft(line, "\t"), " ") {
			step := v1alpha1.StepStatus{Name: words[0], Action: words[1], State: v1alpha1.StepState(words[2]), Undo: words[3] == "undo"}
			if step.State != v1alpha1.StepPending && step.State != v1alpha1.StepSkipped {
				step.Attempts = 1
			}
			status.Steps = append(status.Steps, step)
			continue
		}
		kind, name, _ := strings.Cut(words[0], "/")
		status.Objects = append(status.Objects, v1alpha1.ObjectStatus{
			Step: status.Steps[len(status.Steps)-1].Name, Group: map[string]string{"Deployment": "apps"}[kind], Kind: kind, Name: name,
			State: v1alpha1.ObjectState(words[1]), Reason: words[2], Removal: words[1] == "Removed" || words[1] == "Kept",
		})
	}
	r := OfStatus(status)
	r.Number = 2
	for _, change := range changes {
		kind, name, _ := strings.Cut(change, "/")
		r.Changes = append(r.Changes, v1alpha1.ObjectChange{Kind: kind, Name: name})
	}
	return r
}

func describeRows(rows []Row) []string {
	return slicesx.Map(rows, func(row Row) string {
		objects := slicesx.Map(row.Objects, func(o Object) string { return o.Ref().String() })
		return strings.Join(append([]string{row.Name, string(row.State)}, objects...), " ")
	})
}

func TestFold(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		release Release
		want    []string
	}{
		"only what changed, and what is not ready": {
			releaseWith(`
			apply Converge Running
			  ConfigMap/same Ready
			  ConfigMap/changed Ready
			  Widget/silent Ready NoStatus
			  Deployment/waiting Pending
			  Deployment/slow Progressing Unschedulable
			  CronJob/off Suspended Suspended
			  Deployment/broken Failed CrashLoopBackOff
			prune Converge Pending
			verify Verify Pending`, "ConfigMap/changed"),
			[]string{"apply Running deployment/broken configmap/changed deployment/slow cronjob/off"},
		},
		"every object, if the changes were not recorded": {
			releaseWith(`
			apply Converge Succeeded
			  ConfigMap/a Ready
			  ConfigMap/b Ready
			prune Converge Succeeded`),
			[]string{"apply Succeeded configmap/a configmap/b"},
		},
		"a hook and three steps": {
			releaseWith(`
			isolate/pause Converge Succeeded
			  Deployment/web Suspended Paused
			isolate/pause/guard Guard Running
			isolate Converge Succeeded
			  Service/web Ready
			isolate/guard Guard Running
			migrate/needs Converge Succeeded
			  Secret/db Ready
			migrate Job Succeeded
			canary/grow Converge Succeeded
			  ConfigMap/web-0123abcd Ready
			  Deployment/web Ready Sized
			canary/grow/watch Watch Running
			canary Converge Succeeded
			  Deployment/web-0123abcd Ready Sized
			canary/guard Guard Running
			bake Wait Succeeded
			qa Gate Running
			reapply Verify Pending
			cutover/grow Converge Pending
			cutover Converge Pending
			handover Handover Pending
			handover/drain Wait Pending
			handover/reopen Converge Pending
			prune Converge Pending
			verify Verify Pending`, "Deployment/web", "ConfigMap/web"),
			[]string{"migrate Succeeded", "canary Succeeded deployment/web-0123abcd", "bake Succeeded", "qa Running"},
		},
		"the finish runs around the post hooks": {
			releaseWith(`
			canary/grow Converge Succeeded
			canary Converge Succeeded
			reapply Verify Succeeded
			cutover Converge Succeeded
			smoke Job Running
			handover Handover Pending
			prune Converge Pending`, "Deployment/web"),
			[]string{"canary Succeeded", "smoke Running", "finish Running"},
		},
		"what prune removes or keeps, but not the candidate": {
			releaseWith(`
			apply Converge Succeeded
			prune Converge Succeeded
			  Service/old Removed
			  Service/never Removed Absent
			  Deployment/web-0123abcd Removed
			  PersistentVolumeClaim/data Kept`, "Deployment/web"),
			[]string{"apply Succeeded", "finish Succeeded service/old persistentvolumeclaim/data"},
		},
		"a watch fails the step that it serves": {
			releaseWith(`
			backend Converge Succeeded
			backend/watch Watch Failed
			  Deployment/api Failed CrashLoopBackOff
			qa Gate Skipped
			prune Converge Skipped
			restore Converge Succeeded undo
			  Deployment/api Ready
			  Service/api Ready
			page HTTP Failed undo
			clean-up Converge Succeeded undo
			verify-restored Verify Succeeded undo`, "Deployment/api"),
			[]string{"backend Failed deployment/api", "qa Skipped", "rollback Succeeded deployment/api", "page Failed"},
		},
		"a guard is shown only while it restores something": {
			releaseWith(`
			first/grow Converge Succeeded
			first Converge Succeeded
			first/guard Guard Skipped
			  Service/stale Progressing
			second/grow Converge Succeeded
			second Converge Succeeded
			second/guard Guard Running
			  Service/web Progressing`, "Deployment/web"),
			[]string{"first Succeeded", "second Succeeded service/web"},
		},
		"Helm hooks": {
			releaseWith(`
			pre-upgrade/needs Converge Succeeded
			pre-upgrade/clear Prepare Succeeded
			schema Job Succeeded
			pre-upgrade/tidy Prepare Succeeded
			apply Converge Succeeded
			post-upgrade/objects Prepare Running
			seed Job Pending`),
			[]string{"schema Succeeded", "apply Succeeded", "seed Running"},
		},
		"the objects of a Helm hook fail": {
			releaseWith(`
			pre-upgrade/objects Prepare Failed
			schema Job Skipped`),
			[]string{"pre-upgrade/objects Failed", "schema Skipped"},
		},
		"steps with the names of Sluice's tasks": {
			releaseWith(`
			isolate Converge Succeeded
			cutover Converge Succeeded
			prune Converge Succeeded
			finish Gate Succeeded
			verify/grow Converge Succeeded
			handover Wait Succeeded
			reapply Verify Succeeded
			sluice/prune Converge Succeeded
			  Service/old Removed
			sluice/verify Verify Succeeded`),
			[]string{
				"isolate Succeeded", "cutover Succeeded", "prune Succeeded", "finish Succeeded", "verify/grow Succeeded",
				"handover Succeeded", "sluice/finish Succeeded service/old",
			},
		},
		"an operation that a later version adds": {releaseWith(`leap Teleport Running`), []string{"leap Running"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if diff := cmp.Diff(test.want, describeRows(Fold(test.release, nil))); diff != "" {
				t.Errorf("rows (-want +got):\n%s", diff)
			}
			if got := len(Unfolded(test.release)); got != len(test.release.Steps) {
				t.Errorf("Unfolded has %d rows for %d tasks", got, len(test.release.Steps))
			}
		})
	}
}

func TestFoldKeepsFollowedObjectsAndCountsTheOthers(t *testing.T) {
	t.Parallel()
	r := releaseWith("repair Converge Succeeded\n Service/edited Ready\n Service/a Ready\n Service/b Ready")
	r.Reason = ReasonRepair
	rows := Fold(r, map[bundle.Ref]bool{{Kind: "Service", Name: "edited"}: true})
	if got := describeRows(rows); !slices.Equal(got, []string{"repair Succeeded service/edited"}) || rows[0].Unchanged != 2 {
		t.Errorf("rows = %q, with %d unchanged", got, rows[0].Unchanged)
	}
	if unchanged := Fold(r, nil)[0].Unchanged; unchanged != 0 {
		t.Errorf("a repair that nobody followed claims %d unchanged objects", unchanged)
	}
}

func TestFoldShowsEveryObjectIfTheListOfChangesIsIncomplete(t *testing.T) {
	t.Parallel()
	r := releaseWith("apply Converge Succeeded\n Service/a Ready\n Service/b Ready", "Service/a")
	r.ChangesOmitted = 1
	if got := describeRows(Fold(r, nil)); !slices.Equal(got, []string{"apply Succeeded service/a service/b"}) {
		t.Errorf("rows = %q", got)
	}
}

// This fails when the compiler gets a task that program.Attributor does not know.
func TestTheRowsOfEveryGoldenProgramAreItsStages(t *testing.T) {
	t.Parallel()
	files, _ := filepath.Glob("../program/testdata/golden/*.txt")
	programs := 0
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, match := range regexp.MustCompile(`(?s)# program [^\n]*\n(.*?)(\n#|$)`).FindAllSubmatch(text, -1) {
			var p program.Program
			if err := json.Unmarshal(match[1], &p); err != nil {
				t.Fatalf("%s: %v", file, err)
			}
			// Only a release has objects of its own and stages. A deletion, for example, has the row delete.
			if len(p.Stages) == 0 || len(p.Objects.Present) == 0 {
				continue
			}
			programs++
			var r Release
			for _, task := range p.Forward {
				r.Steps = append(r.Steps, Step{Name: task.ID, Action: string(task.Op), State: v1alpha1.StepPending})
			}
			// A step that calls a flow is a stage with no task.
			want := slicesx.Filter(p.StageNames(), func(name string) bool { _, isTask := p.Task(name); return isTask })
			if got := slicesx.Map(Fold(r, nil), func(row Row) string { return row.Name }); !slices.Equal(got, want) {
				t.Errorf("%s has the rows %q, want %q", file, got, want)
			}
		}
	}
	if programs == 0 {
		t.Fatal("found no golden program")
	}
}

func TestTheCauseComesFirst(t *testing.T) {
	t.Parallel()
	r := releaseWith(`
		optional Converge Ignored
		  Deployment/extra Failed
		apply Converge Failed
		  ConfigMap/config Ready
		  Deployment/web Failed
		restore Converge Failed undo
		  Deployment/db Failed
		page HTTP Failed undo`)
	got := slicesx.Map(Causes(r), func(cause Cause) string { return cause.Subject })
	if want := []string{"deployment/web", "deployment/db", "page", "deployment/extra"}; !slices.Equal(got, want) {
		t.Errorf("causes = %q, want %q", got, want)
	}
}
