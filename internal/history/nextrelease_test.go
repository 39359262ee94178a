package history_test

import (
	"testing"
	"time"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/history"
)

func TestARequestReachesOnlyItsOwnRelease(t *testing.T) {
	why := &v1alpha1.Justification{By: "ana", Reason: "outage"}
	request := history.NextRelease{Revision: "abc", SkipSteps: why, IgnoreFreeze: why}.For(&v1alpha1.ReleaseSpec{Number: 2, Input: "b"})
	for _, test := range []struct {
		name       string
		records    history.Records
		annotation string
		input      v1alpha1.Digest
		applies    bool
	}{
		{"its own release", recordsOf(complete("a")), request, "b", true},
		{"another input", recordsOf(complete("a")), request, "c", false},
		{"the same input, later", recordsOf(complete("a"), complete("b"), complete("c")), request, "b", false},
		{"a damaged annotation", recordsOf(complete("a")), request[1:], "b", false},
	} {
		test.records.Application.Annotations[v1alpha1.NextReleaseAnnotation] = test.annotation
		intent, err := history.Decide(test.records, test.input)
		if err != nil {
			t.Fatal(err)
		}
		r := intent.Release
		if (r.Revision != "") != test.applies || (r.SkipSteps != nil) != test.applies || (r.IgnoreFreeze != nil) != test.applies {
			t.Errorf("%s: the release is %+v", test.name, r)
		}
	}
}

func TestARetryKeepsItsRevisionButNotItsExceptions(t *testing.T) {
	failed := rolledBack("b")
	failed.Spec.Revision, failed.Spec.SkipSteps = "abc", &v1alpha1.SkipSteps{}
	r := recordsOf(complete("a"), failed)
	r.Application.Annotations[v1alpha1.RetryAnnotation] = "now"
	r.Application.Annotations[v1alpha1.NextReleaseAnnotation] = history.NextRelease{SkipSteps: &v1alpha1.Justification{}}.For(&failed.Spec)
	if intent, _ := history.Decide(r, "b"); intent.Release.Revision != "abc" || intent.Release.SkipSteps != nil {
		t.Errorf("the retry is %+v", intent.Release)
	}
}

func TestACancellationEndsWithTheNextRelease(t *testing.T) {
	r := recordsOf(complete("a"))
	cancelled := history.CancelPending(r, "b", v1alpha1.Justification{By: "ana"})
	for _, test := range []struct {
		name    string
		records history.Records
		input   v1alpha1.Digest
		want    history.Kind
	}{
		{"the cancelled input", r, "b", history.Unchanged},
		{"another input", r, "c", history.Change},
		{"the cancelled input, after another", recordsOf(complete("a"), complete("c")), "b", history.Change},
	} {
		if intent, err := history.Decide(test.records.With(cancelled), test.input); intent.Kind != test.want || err != nil {
			t.Errorf("%s: got %s and %v, want %s", test.name, intent.Kind, err, test.want)
		}
	}
}

func TestAnUploadIsKeptAsLongAsItsRelease(t *testing.T) {
	r := recordsOf(complete("a"), complete("b"), complete("c"))
	for _, release := range r.Releases {
		release.Spec.Upload = "upload-" + release.Spec.Input
	}
	expired := history.Expire(r, 2)
	for upload, want := range map[v1alpha1.Digest]bool{"upload-a": true, "upload-b": false, "upload-c": false} {
		if got := expired.IncludesContent(upload, time.Hour); got != want {
			t.Errorf("%s has expired: %t, want %t", upload, got, want)
		}
	}
}
