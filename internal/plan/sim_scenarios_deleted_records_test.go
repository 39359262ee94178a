package plan_test

import "sluice.dev/sluice/api/v1alpha1"

// deletedRecordScenarios are cases in which another actor deletes a Release that other work depends on.
var deletedRecordScenarios = []scenario{
	{name: "a superseded release stays so when the newer Release is deleted", wantPhases: "Superseded", wantHooks: 1, user: []userAction{
		install.withSteps(noHooks, applyStep("all"), runStep("warm", slow).inBackground(), waitStep("soak"), runStep("never", quick)),
		upgrade.whenHookStarts("warm"), deleteRecords(newestRelease).afterReconciles(3),
	}},
	{
		name: "a new route that names only a deleted Release's version goes before that version", wantPhases: "Complete Failed Complete",
		spec: v1alpha1.ApplicationSpec{OnFailure: v1alpha1.OnFailureHold},
		user: []userAction{
			deployWeb(1, quick), deployWeb(2, quick, route).withSteps(noHooks, trafficStep("all", 100), gateStep("qa", 1)), reject("ana"),
			deleteRecords(newestRelease), deployWeb(3, quick, route).asBlueGreen(),
		},
	},
}
