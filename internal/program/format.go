package program

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	kjson "sigs.k8s.io/json"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/graph"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/traffic"
)

// Version is the newest program format that this binary can run.
const Version = 7

// The format version that introduced each Op and Mode. A program is written with the lowest version that covers what it
// uses, so that an older binary can still run the programs that use nothing new.
var (
	opVersions = map[Op]int{
		Converge: 1, Prepare: 1, Job: 1, HTTP: 1, Gate: 1, Wait: 1, Check: 1, Watch: 1, Verify: 2, Guard: 2, Handover: 3, Release: 4,
		Analysis: 5, CheckStable: 7,
	}
	modeVersions = map[Mode]int{
		Apply: 1, Create: 1, Run: 1, Ran: 1, Write: 1, Adopt: 1, Resize: 1, Await: 1, Stop: 1, Scale: 3, Pause: 3, Partial: 5,
	}
)

// routerVersions holds the format version that introduced each router, unless that is 1.
var routerVersions = map[v1alpha1.Router]int{v1alpha1.RouterIngress: 3}

// checkValueVersion is the format version that introduced checks with http and value.
const checkValueVersion = 5

// keepsIgnoredVersion is the format version that introduced Task.KeepsIgnored.
const keepsIgnoredVersion = 5

// routingChecksVersion is the format version that introduced Node.NeedsPrimaryLabel and Node.ShrinksLast.
const routingChecksVersion = 6

// Decode reads a stored program of the current format version or an older one.
//
// A newer version, or a field, Op, Mode or router that this binary does not know, gives an error that wraps
// problem.ErrNewerFormat. Running a program with parts missing could skip a check or overwrite an object.
func Decode(data []byte) (Program, error) {
	p, err := decode(data)
	if err != nil {
		return Program{}, fmt.Errorf("cannot read the program: %w", err)
	}
	// The format has no field for Cutover. It reserves the task's ID instead.
	id := BuiltIn(cutoverTask, func(id string) bool {
		_, has := p.Task(id)
		return has
	})
	for i := range p.Forward {
		p.Forward[i].Cutover = p.Forward[i].ID == id && p.Forward[i].Op == Converge
	}
	return p, nil
}

func decode(data []byte) (p Program, err error) {
	// Check the version first, because a newer format may have changed the type of any field.
	var header struct {
		Version int `json:"version"`
	}
	if err := json.Unmarshal(data, &header); err != nil {
		return p, err
	}
	if header.Version < 1 {
		return p, errors.New("the format version is missing or invalid")
	}
	if header.Version > Version {
		return p, fmt.Errorf("unknown format version %d: %w", header.Version, problem.ErrNewerFormat)
	}
	unknownFields, err := kjson.UnmarshalStrict(data, &p, kjson.DisallowUnknownFields)
	if err != nil {
		return p, err
	}
	if len(unknownFields) > 0 {
		return p, fmt.Errorf("%w: %w", unknownFields[0], problem.ErrNewerFormat)
	}
	return p, p.checkKnownValues()
}

func (p Program) checkKnownValues() error {
	for _, task := range p.allTasks() {
		if opVersions[task.Op] == 0 {
			return fmt.Errorf("task %s has the unknown operation %q: %w", task.ID, task.Op, problem.ErrNewerFormat)
		}
	}
	for _, node := range p.allNodes() {
		if modeVersions[node.Mode] == 0 {
			return fmt.Errorf("%s has the unknown mode %q: %w", node.Ref, node.Mode, problem.ErrNewerFormat)
		}
		for _, need := range node.Dependencies {
			if need.State != graph.Ready && need.State != graph.Applied && need.State != graph.Settled {
				return fmt.Errorf("%s waits for the unknown state %q: %w", node.Ref, need.State, problem.ErrNewerFormat)
			}
		}
	}
	for _, router := range p.routers() {
		if traffic.TraitsOf(router).Name == "" {
			return fmt.Errorf("unknown router %q: %w", router, problem.ErrNewerFormat)
		}
	}
	return nil
}

// withVersion returns the program with the lowest format version that can express it.
func (p Program) withVersion() Program {
	p.Version = 1
	for _, task := range p.allTasks() {
		p.Version = max(p.Version, opVersions[task.Op])
		if task.Call.hasValue() {
			p.Version = max(p.Version, checkValueVersion)
		}
		if task.KeepsIgnored {
			p.Version = max(p.Version, keepsIgnoredVersion)
		}
	}
	for _, node := range p.allNodes() {
		p.Version = max(p.Version, modeVersions[node.Mode])
		if node.Staging != nil {
			p.Version = max(p.Version, modeVersions[Partial])
		}
		if node.NeedsPrimaryLabel || node.ShrinksLast {
			p.Version = max(p.Version, routingChecksVersion)
		}
	}
	for _, router := range p.routers() {
		p.Version = max(p.Version, routerVersions[router])
	}
	if slices.ContainsFunc(p.Layout.Splits, func(s traffic.Split) bool { return s.Shares[0].OwnNames }) {
		p.Version = max(p.Version, opVersions[Handover])
	}
	return p
}

func (p Program) allNodes() []Node {
	nodes := slices.Concat(p.Objects.Present, p.Written.Present)
	for _, task := range p.allTasks() {
		nodes = append(nodes, task.Target.Present...)
		for _, node := range task.Target.Absent {
			nodes = append(nodes, Node{Node: node})
		}
	}
	return nodes
}

func (p Program) routers() []v1alpha1.Router {
	var routers []v1alpha1.Router
	if p.Layout.Options.Router != "" {
		routers = append(routers, p.Layout.Options.Router)
	}
	for _, split := range p.Layout.Splits {
		routers = append(routers, split.Router)
	}
	for _, task := range p.allTasks() {
		for _, split := range task.Traffic {
			routers = append(routers, split.Router)
		}
	}
	return routers
}
