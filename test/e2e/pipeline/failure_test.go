package pipeline

import (
	"net/http"
	"strings"

	"sluice.dev/sluice/test/harness"
)

func lockstep(f *fleet) {
	f.write("one", pipelineFile{steps: inLockstep})
	f.sluice("deploy").Exits(0)
	p := newProbe(f)
	steps := func(held bool) string {
		return "steps: [{name: canary, traffic: {weight: 10}}, " + p.step("probe", held) + ", {name: half, traffic: {weight: 50}}]"
	}
	file := pipelineFile{application: "traffic: {drain: 0s}, " + steps(false), steps: inLockstep, overrides: map[string]string{
		"staging": "steps: []", "eu": "hooks: {pre: [" + p.step("migrate", true) + "]}", "us": steps(true),
	}}
	// pausedAfter waits until a target's release waits for the other, and checks that it has not been allowed to go further.
	pausedAfter := func(target, release, step string) {
		f.TB.Helper()
		f.Eventually(target+" is paused after "+step, func() bool {
			return f.in[target].Field("releases.sluice.dev/"+release, "['.status.phase', '.status.achievedStep']") == "Waiting "+step
		})
		harness.Equal(f.Space, "its targetStep", f.in[target].Field("releases.sluice.dev/"+release, ".spec.targetStep"), step)
	}
	deployments := func(s *harness.Space) string {
		return strings.Repeat("D", len(strings.Fields(s.Kubectl("get", "deployments", "-o", "name"))))
	}

	f.write("two", file)
	deploy := f.StartPipeline("deploy")
	migration := p.await(f)
	pausedAfter("us", "shop-2", "lockstep")
	harness.Equal(f.Space, "the Deployments during the migration", f.each(deployments), "D D D")
	f.sluice("status", "--target", "us").Exits(0).Says("waiting for the other targets").Omits("sluice promote")
	f.sluice("promote", "--target", "us").Exits(2).Says("lockstep", "--full")
	migration <- http.StatusOK
	probe := p.await(f)
	pausedAfter("eu", "shop-2", "probe")
	harness.Equal(f.Space, "the Deployments during the canary", f.each(deployments), "D DD DD")
	probe <- http.StatusInternalServerError
	deploy.Wait().Exits(1).Says("us", "probe")
	f.wantMessages("two one one")
	f.wantReleases("Complete,Complete Complete,RolledBack Complete,RolledBack")
	f.wantStates("RolledBack: Complete RolledBack RolledBack")

	// A gate among the steps is approved in every cluster at once.
	file.overrides = map[string]string{"staging": "steps: []"}
	file.application = "traffic: {drain: 0s}, steps: [{name: canary, traffic: {weight: 10}}, {name: qa, gate: {}}]"
	f.write("two", file)
	f.sluice("deploy", "--wait=gate").Exits(0).Says("qa")
	f.wantStates("Waiting: Complete Waiting Waiting")
	f.elsewhere("approve", "--wait=done").Exits(0)
	f.wantMessages("two two two")
}

func failurePolicies(f *fleet) {
	f.write("zero", pipelineFile{steps: stagingThenProd})
	f.sluice("deploy").Exits(0)
	f.write("one", pipelineFile{steps: stagingThenProd})
	f.sluice("deploy").Exits(0)
	usFails := map[string]string{"us": broken}
	for _, c := range []struct {
		message string
		file    pipelineFile
		code    int
		want    string
		states  string
	}{
		{"all", pipelineFile{overrides: usFails, onFailure: "RollbackAll"}, 1, "one one one", "RolledBack: RolledBack RolledBack RolledBack"},
		{"step", pipelineFile{overrides: usFails}, 1, "step one one", "RolledBack: Complete RolledBack RolledBack"},
		{"hold", pipelineFile{overrides: usFails, onFailure: "Hold"}, 1, "hold hold one", "Failed: Complete Complete RolledBack"},
		{"stop", pipelineFile{overrides: map[string]string{"eu": broken}}, 1, "stop hold one", "RolledBack: Complete RolledBack Pending"},
		{
			"budget",
			pipelineFile{overrides: map[string]string{"eu": broken}, steps: "{name: all, release: {selector: env, maxFailures: 1}}"},
			0, "budget hold budget", "Complete: Complete RolledBack Complete",
		},
	} {
		if c.file.steps == "" {
			c.file.steps = stagingThenProd
		}
		f.write(c.message, c.file)
		f.sluice("deploy").Exits(c.code).Says("configmap/config")
		f.wantMessages(c.want)
		f.wantStates(c.states)
		if c.message == "step" {
			f.sluice("status").Exits(0).Says("--target us", "shows what went wrong there")
			// Staging has kept the release. A rollback undoes that, and does not take production further back.
			f.sluice("rollback").Exits(0)
			f.wantMessages("one one one")
		}
	}
	f.sluice("status", "--exit-code").Exits(4).Says("2 of 3 targets", "its release has failed")
}

func aReleaseByHandIsKept(f *fleet) {
	f.write("one", pipelineFile{steps: stagingThenProd})
	f.sluice("deploy").Exits(0)
	f.write("two", pipelineFile{steps: withSignOff, onFailure: "RollbackAll", overrides: map[string]string{"us": broken}})
	f.sluice("deploy", "--wait=gate").Exits(0)
	f.write("hotfix", pipelineFile{steps: withSignOff})
	f.sluice("deploy", "--target", "staging").Exits(0)
	f.elsewhere("approve", "--wait=done").Exits(1)
	f.wantMessages("hotfix one one")
	f.sluice("status").Exits(0).Says("release 3", "outside the pipeline")

	f.elsewhere("rollback").Exits(0).Says("staging")
	f.wantMessages("hotfix one one")
}

func aDegradedTargetStopsThePipeline(f *fleet) {
	f.write("one", pipelineFile{steps: withSignOff, application: "patience: 1s"})
	f.sluice("deploy", "--wait=gate").Exits(0)
	f.in["staging"].Kubectl("delete", "deployment/web")
	f.elsewhere("approve", "--wait=done").Exits(1).Says("staging is degraded", "deployment/web")
	f.wantReleases("Complete - -")
}

// holdUS starts a lockstep release of the message two, and returns once us waits in the middle of it and eu waits for us.
func holdUS(f *fleet, steps string) (*harness.Process, *probe) {
	f.TB.Helper()
	f.write("one", pipelineFile{steps: steps})
	f.sluice("deploy").Exits(0)
	p := newProbe(f)
	f.write("two", pipelineFile{
		steps: steps, application: "steps: [" + p.step("probe", false) + "]",
		overrides: map[string]string{"us": "steps: [" + p.step("probe", true) + "]"},
	})
	deploy := f.StartPipeline("deploy")
	p.await(f)
	f.Eventually("eu waits for us", func() bool { return f.in["eu"].Field("releases.sluice.dev/shop-2", ".status.achievedStep") == "probe" })
	return deploy, p
}

func (f *fleet) awaitUS(field, want string) {
	f.TB.Helper()
	f.Eventually("us has the "+field+" "+want, func() bool {
		return f.in["eu"].Field("pipelinerelease/shop-2", ".status.targets[?(@.name=='us')]."+field) == want
	})
}

func anOutageDuringTheRelease(f *fleet) {
	deploy, p := holdUS(f, strings.Replace(inLockstep, "3s", "5m", 1))
	f.links["us"].cut()
	f.awaitUS("state", "Unknown")
	f.wantStates("Progressing: Complete Waiting Unknown")
	f.links["us"].restore()
	// If the outage was shorter than the driver keeps its Lease, the first request is still being held. Otherwise it is sent again.
	close(p.passing)
	deploy.Wait().Exits(0)
	f.wantReleases("Complete,Complete Complete,Complete Complete,Complete")
}

func anOutageThatOutlastsTheTimeout(f *fleet) {
	deploy, _ := holdUS(f, inLockstep)
	f.links["us"].cut()
	deploy.Wait().Exits(1).Says("us", "sluice resume")
	f.wantMessages("two one two")
	f.wantStates("RollingBack: Complete RolledBack Unknown")
	f.awaitUS("rollback", "Owed")

	f.links["us"].restore()
	f.elsewhere("resume").Exits(1).Says("Rolled back: eu, us")
	f.wantMessages("two one one")
	f.wantStates("RolledBack: Complete RolledBack RolledBack")

	// A rollback of the whole pipeline starts with us, and is not held up by it.
	f.write("three", pipelineFile{steps: stagingThenProd})
	f.sluice("deploy").Exits(0)
	f.links["us"].cut()
	rollback := f.StartPipeline("rollback", "--to", "1")
	f.Eventually("the others are back", func() bool { return f.in["staging"].Field("configmap/config", ".data.MESSAGE") == "one" })
	f.wantMessages("one one three")
	f.links["us"].restore()
	// The command gives up on a cluster after some seconds.
	if rollback.Wait().Code != 0 {
		f.elsewhere("resume").Exits(0)
	}
	f.wantMessages("one one one")

	f.links["us"].cut()
	f.write("four", pipelineFile{steps: stagingThenProd})
	f.sluice("deploy").Exits(1).Says("--skip-target us")
	f.sluice("deploy", "--skip-target", "us").Exits(0)
	f.wantMessages("four four one")
	f.links["us"].restore()
	f.sluice("deploy").Exits(0)
	f.wantMessages("four four four")
}

func targetsWorkAloneWhileHomeIsDown(f *fleet) {
	f.write("one", pipelineFile{steps: stagingThenProd})
	f.sluice("deploy").Exits(0)
	f.links["eu"].cut()
	f.write("two", pipelineFile{steps: stagingThenProd})
	f.sluice("deploy", "--target", "staging").Exits(0)
	f.write("unreviewed", pipelineFile{steps: stagingThenProd})
	f.sluice("deploy", "--target", "us", "--from", "staging").Exits(0)
	f.sluice("rollback", "--target", "staging").Exits(0)
	f.sluice("status", "--target", "us").Exits(0).Says("release 2 is current")
	f.wantMessages("one one two")
}

func twoCommandsAtOnce(f *fleet) {
	for _, message := range []string{"one", "two"} {
		f.write(message, pipelineFile{steps: inLockstep, application: migration})
		first, second := f.StartPipeline("deploy"), f.StartPipeline("deploy")
		first.Wait().Exits(0)
		second.Wait().Exits(0)
	}
	f.wantReleases("Complete,Complete Complete,Complete Complete,Complete")
	harness.Equal(f.Space, "the PipelineReleases", f.in["eu"].Kubectl("get", "pipelinereleases", "-o", "jsonpath={.items[*].status.phase}"),
		"Complete Complete")
}
