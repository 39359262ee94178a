package problem_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"sluice.dev/sluice/internal/problem"
)

func at(file string, line int, cause string) problem.Problem {
	return problem.Problem{Origin: problem.Origin{File: file, Line: line}, Cause: cause}
}

func TestErrListsEachProblemOnceInFileOrder(t *testing.T) {
	named := at("b.yaml", 9, "bad port")
	named.Object = "service/web"
	list := problem.List{at("b.yaml", 10, "late"), named, at("a.yaml", 0, "empty"), named, at("", 0, "no place")}
	want := "no place\na.yaml: empty\nb.yaml:9: service/web: bad port\nb.yaml:10: late"
	if diff := cmp.Diff(want, list.Err().Error()); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	if list[0].Cause != "late" {
		t.Error("Err reorders its receiver")
	}
}

func TestNoProblemsAreNoError(t *testing.T) {
	if err := (problem.List{}).Err(); err != nil {
		t.Errorf("got %#v", err)
	}
}

func TestProblemsSurviveWrapping(t *testing.T) {
	var got problem.List
	if !errors.As(fmt.Errorf("deploying: %w", problem.New("no name", "Give one.")), &got) {
		t.Fatal("the list is not found")
	}
	if diff := cmp.Diff(problem.List{{Cause: "no name", Fix: "Give one."}}, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestNearest(t *testing.T) {
	candidates := []string{"timeout", "patience", "paths", "path", "bath"}
	for word, want := range map[string]string{
		"timout": "timeout", "PATIENCE": "patience", "pathz": "path", "paths": "paths", "math": "bath", "replicas": "", "": "",
	} {
		if got := problem.Nearest(word, candidates); got != want {
			t.Errorf("Nearest(%q) = %q, want %q", word, got, want)
		}
	}
}
