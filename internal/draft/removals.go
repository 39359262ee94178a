package draft

import (
	"slices"
	"strings"

	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/slicesx"
	"sluice.dev/sluice/internal/spec"
	"sluice.dev/sluice/internal/stringsx"
	"sluice.dev/sluice/internal/workload"
)

// maxNamesLength limits the list of workloads in a message, in bytes.
const maxNamesLength = 300

// checkRemovedWorkloads warns if a release deletes workloads, and reports a problem if it would leave the application
// with none. That is nearly always a mistake, such as forgotten Helm values, or only one of several files.
func checkRemovedWorkloads(before, after bundle.Bundle, allowEmpty bool) (warnings []string, problems problem.List) {
	removed := slicesx.Filter(before.Without(after).Objects, func(object bundle.Object) bool {
		return isWorkload(object) && spec.KeepReason(object) == ""
	})
	if len(removed) == 0 {
		return nil, nil
	}
	list := listNames(removed)
	if allowEmpty || slices.ContainsFunc(after.Objects, isWorkload) {
		return []string{"this release deletes " + list}, nil
	}
	return nil, problem.List{{
		Cause: "this release would delete every workload of the application: " + list,
		Fix:   "Check that you passed all of your files and values. If you mean it, pass --allow-empty or set spec.allowEmpty.",
		Code:  problem.MissingObject,
	}}
}

// isWorkload excludes Jobs, which have done their work by the time that they are pruned.
func isWorkload(object bundle.Object) bool {
	return workload.LongRunning(object) || object.Ref().GroupKind() == bundle.CronJob
}

// listNames lists objects for a message, as in "deployment/web, cronjob/backup".
func listNames(objects []bundle.Object) string {
	names := slicesx.Map(objects, func(object bundle.Object) string { return object.Ref().String() })
	return stringsx.Truncate(strings.Join(names, ", "), maxNamesLength)
}
