package readiness_test

import (
	"fmt"
	"testing"

	"sluice.dev/sluice/pkg/readiness"
)

// definition returns the Definition of a CRD with a status subresource, the given status properties, and the given columns.
func definition(t *testing.T, properties, columns string) *readiness.Definition {
	t.Helper()
	crd := object(t, fmt.Sprintf(`spec: {versions: [{name: v0}, {name: v1, subresources: {status: {}}, additionalPrinterColumns: [%s],
		schema: {openAPIV3Schema: {properties: {status: {type: object, properties: {%s}}}}}}]}`, columns, properties))
	return readiness.DefinitionOf(crd, "v1")
}

func TestDefinitionFindsTheFieldThatMatters(t *testing.T) {
	const (
		silent    = "Progressing+Silent"
		quorum    = "{name: Ready, jsonPath: .status.raft.quorum}"
		step      = "{name: STATUS, jsonPath: .status.step}"
		counts    = "{name: Ready, jsonPath: .status.voters}, {name: Desired, jsonPath: .spec.seats}"
		sealed    = `{name: Ready, jsonPath: '.status.conditions[?(@.type=="Sealed")].status'}`
		enum      = "step: {enum: [Copying, Live, Broken]}"
		observed  = "observedGeneration: {type: integer}"
		onlyError = "id: {type: string}, message: {type: string}"
		withReady = "replicas: {}, readyReplicas: {}"
	)
	for name, c := range map[string]struct{ properties, columns, status, want string }{
		"true column":            {"", quorum, "raft: {quorum: true}", "Ready"},
		"false column":           {"", quorum, `raft: {quorum: "False"}`, "Progressing"},
		"empty column":           {"", quorum, "raft: {}", silent},
		"word column":            {"", step, "step: Live", "Ready"},
		"failure in a column":    {"", step, "step: CopyFailed", "Failed+MayHeal"},
		"unknown word":           {"", step, "step: Blue", silent},
		"ratio column":           {"", step, "step: 1/3", "Progressing"},
		"count columns":          {"", counts, "voters: 3", "Ready"},
		"count is too low":       {"", counts, "voters: 2", "Progressing"},
		"unrelated column":       {"", "{name: Last Run Status, jsonPath: .status.step}", "step: Failed", silent},
		"conventions come first": {"", step, "step: Failed, phase: Running", "Ready"},
		"true condition":         {"", sealed, conds("Sealed=True", "Connected=False"), "Ready"},
		"false condition":        {"", sealed, conds("Sealed=False", "Connected=True"), "Progressing"},
		"condition not written":  {"", sealed, conds("Connected=True"), silent},
		"Ready comes first":      {"", sealed, conds("Ready=True", "Sealed=False"), "Ready"},
		"column without a path":  {"conditions: {}", "{name: Synced}", conds("Connected=True"), silent},
		"enum":                   {enum, "", "step: Copying", "Progressing"},
		"enum of modes":          {"mode: {enum: [Active, Standby]}", "", "mode: Standby", silent},
		"only a generation":      {observed, "", "observedGeneration: 2", "Ready"},
		"earlier generation":     {observed, "", "observedGeneration: 1", "Progressing"},
		"more to come":           {observed + ", conditions: {}", "", "observedGeneration: 2", silent},
		"no error to report":     {onlyError, "", "id: a1", "Ready"},
		"unclear message":        {onlyError, "", "id: a1, message: out of space", silent},
		"nothing written yet":    {onlyError, "", "", silent},
		"more than an error":     {onlyError + ", phase: {}", "", "id: a1", silent},
		"omitted zero":           {withReady, "", "replicas: 2", "Progressing"},
	} {
		t.Run(name, func(t *testing.T) {
			subject := object(t, resource("example.io/v1", "Vault", "seats: 3", c.status).object)
			verdict := readiness.Judge(subject, readiness.Related{Definition: definition(t, c.properties, c.columns)})
			if got := outcome(verdict); got != c.want {
				t.Errorf("got %s (%s), want %s", got, verdict.Message, c.want)
			}
			if !readiness.UsesDefinition(subject) && verdict != readiness.Judge(subject, readiness.Related{}) {
				t.Error("the Definition has changed the verdict, although UsesDefinition is false")
			}
		})
	}
}

func TestKindsThatNeverReportReadiness(t *testing.T) {
	const open = "x-kubernetes-preserve-unknown-fields: true"
	withStatus := func(schema string) string { return "properties: {status: {" + schema + "}}" }
	for name, c := range map[string]struct {
		schema            string
		subresource, want bool
	}{
		"no status":                {"properties: {spec: {}}", false, false},
		"status would be pruned":   {"properties: {spec: {}}", true, false},
		"no schema":                {open, false, false},
		"no schema, a subresource": {open, true, true},
		"empty status":             {withStatus("type: object"), true, false},
		"only an address":          {withStatus("properties: {url: {type: string}, ports: {items: {type: integer}}}"), true, false},
		"open status":              {withStatus(open), false, true},
		"status is a word":         {withStatus("type: string"), false, true},
		"conditions":               {withStatus("properties: {conditions: {}}"), true, true},
		"generation":               {withStatus("properties: {observedGeneration: {}}"), true, true},
		"flag":                     {withStatus("properties: {active: {type: boolean}}"), true, true},
		"name of an operation":     {withStatus("properties: {operation: {type: string}}"), true, false},
		"end time":                 {withStatus("properties: {completionTime: {type: string}}"), true, true},
		"nested state":             {withStatus("properties: {zones: {items: {properties: {phase: {}}}}}"), true, true},
	} {
		if got := readiness.NewDefinition(object(t, c.schema).Object, c.subresource, nil).ReportsReadiness(); got != c.want {
			t.Errorf("%s: ReportsReadiness is %t", name, got)
		}
	}
}
