package compat

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const (
	recordInterfaceVariable = "SLUICE_RECORD_INTERFACE"
	recordInterfaceCommand  = "make test TESTFLAGS='-run ThePublicInterface' " + recordInterfaceVariable + "=1"
)

func TestThePublicInterfaceOnlyGrows(t *testing.T) {
	t.Parallel()
	for name, describe := range map[string]func(*testing.T, facts){
		"resources": describeResources, "commands": describeCommands, "exit-codes": describeExitCodes, "output": describeOutput,
		"api": describeAPI, "routes": describeRoutes, "metrics": describeMetrics, "packages": describePackages, "formats": describeFormats,
	} {
		t.Run(name, func(t *testing.T) {
			current := facts{}
			describe(t, current)
			if len(current) == 0 {
				t.Fatal("nothing was found to describe")
			}
			holdTo(t, filepath.Join("testdata", "interface", name+".txt"), current)
		})
	}
}

func holdTo(t *testing.T, path string, current facts) {
	text, err := os.ReadFile(path)
	if !errors.Is(err, fs.ErrNotExist) {
		check(t, err)
	}
	recorded, err := parseFacts(string(text))
	check(t, err)
	switch breaks, unrecorded := compare(recorded, current); {
	case len(breaks) > 0:
		t.Errorf("this breaks what test/compat/%s promises; see docs/compatibility.md:\n%s", path, strings.Join(breaks, "\n"))
	case len(unrecorded) == 0:
	case os.Getenv(recordInterfaceVariable) == "":
		t.Errorf("not yet recorded in test/compat/%s:\n%sIf it is to be kept for good, run: %s", path, unrecorded, recordInterfaceCommand)
	default:
		maps.Copy(recorded, unrecorded)
		check(t, os.WriteFile(path, []byte(recorded.String()), 0o644))
	}
}
