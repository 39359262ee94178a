package chaos

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"sluice.dev/sluice/test/harness"
)

// bearableOutage is somewhat less than a command bears.
const bearableOutage = 40 * time.Second

// No proxy stands between: the drivers see their connections break, a closed port, and a server that is not ready yet.
func TestAReleaseOutlastsARestartOfTheAPIServer(t *testing.T) {
	t.Parallel()
	byCommand := harness.Private(t)
	byController := byCommand.Beside(t)
	byCommand.StartController()
	upgrades := []*struct {
		*harness.Space
		spec           []string
		follower, jobs *harness.Process
		migration      string
	}{{Space: byCommand}, {Space: byController, spec: []string{byController.Account("deployer", "edit")}}}
	for _, u := range upgrades {
		write(u.Space, "one", u.spec...)
		u.Sluice("deploy").Exits(0)
	}

	// With nowhere to run, the first hook is under way until the new server is up, and no Job can come and go unseen.
	byCommand.Kubectl("cordon", "node1")
	for _, u := range upgrades {
		write(u.Space, "two", u.spec...)
		u.follower = u.Start("deploy")
		u.Eventually("the migration has its Job", func() bool {
			u.migration = u.Kubectl("get", "jobs", "-o", "jsonpath={.items[*].metadata.uid}")
			return u.migration != ""
		})
	}
	began := time.Now()
	byCommand.RestartAPIServer()
	if took := time.Since(began); took > bearableOutage {
		t.Skipf("the restart took %s, and a command may give up then", took)
	}
	for _, u := range upgrades {
		u.jobs = u.Launch(u.Command(harness.Tool(t, "kubectl"), "-n", u.Namespace, "get", "jobs", "--watch", "-o", `jsonpath={.metadata.uid}{"\n"}`))
		u.Eventually("the migration still has that Job", func() bool { return strings.Contains(u.jobs.Printed(), u.migration) })
	}
	byCommand.Kubectl("uncordon", "node1")

	for _, u := range upgrades {
		u.follower.Await("waiting for `sluice approve")
		u.Sluice(append(u.As("ana", "approver"), "approve", "shop")...).Exits(0)
		u.follower.Wait().Exits(0)
		made := func() int32 { return int32(len(slices.Compact(slices.Sorted(strings.FieldsSeq(u.jobs.Printed()))))) }
		u.Eventually("the watch has shown the Jobs", func() bool { return made() >= endings[0].hooks })
		u.jobs.Signal(os.Kill)
		endings[0].check(u.Space, made())
	}
}
