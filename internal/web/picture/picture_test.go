package picture_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/graph"
	"sluice.dev/sluice/internal/program"
	"sluice.dev/sluice/internal/report"
	"sluice.dev/sluice/internal/web/picture"
)

func TestEveryObjectIsDrawnOnceAndRightOfItsDependencies(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		var target program.Target
		var states []report.Object
		for i := range 1 + random.IntN(120) {
			node := program.Node{Node: graph.Node{Ref: bundle.Ref{Kind: "Widget", Name: fmt.Sprint(i)}}}
			for i > 0 && random.IntN(3) == 0 {
				node.Dependencies = append(node.Dependencies, graph.Dependency{Node: random.IntN(i)})
			}
			target.Present = append(target.Present, node)
			states = append(states, report.Object{Kind: "Widget", Name: node.Ref.Name, State: v1alpha1.ObjectReady})
		}
		failed := &states[random.IntN(len(states))]
		failed.State = v1alpha1.ObjectFailed
		g := picture.Draw(target, bundle.Bundle{}, states)

		boxes, componentOf := map[string]picture.Box{}, map[string]int{}
		for n, component := range append(g.Components, g.Collapsed...) {
			for i, box := range component.Boxes {
				inside := box.X >= 0 && box.Y >= 0 && box.X+picture.BoxWidth <= component.Width && box.Y+picture.BoxHeight <= component.Height
				if _, twice := boxes[box.Name]; twice || !inside {
					t.Fatalf("seed %d: %s is drawn twice, or outside its component", seed, box.Name)
				}
				boxes[box.Name], componentOf[box.Name] = box, n
				for _, other := range component.Boxes[:i] {
					if other.X == box.X && max(other.Y-box.Y, box.Y-other.Y) < picture.BoxHeight {
						t.Fatalf("seed %d: %s covers %s", seed, box.Name, other.Name)
					}
				}
			}
		}
		if len(boxes) != len(states) || componentOf[failed.Name] != 0 {
			t.Fatalf("seed %d: %d of %d are drawn, and the failure is in component %d", seed, len(boxes), len(states), componentOf[failed.Name])
		}
		for _, node := range target.Present {
			for _, need := range node.Dependencies {
				name, needed := node.Ref.Name, fmt.Sprint(need.Node)
				if componentOf[name] != componentOf[needed] || boxes[needed].X >= boxes[name].X {
					t.Fatalf("seed %d: %s is not right of %s", seed, name, needed)
				}
			}
		}
	}
}

func TestOnlyGoodSamplesLieInTheBand(t *testing.T) {
	step := report.Step{Min: new(1.0), Max: new(2.0)}
	messages := []string{"1.5", "3 is above the max of 2", "no data", "0 is below the min of 1", "+Inf is above the max of 2", "2"}
	for i, message := range messages {
		at := metav1.NewMicroTime(time.Unix(int64(i), 0))
		step.Samples = append(step.Samples, v1alpha1.Sample{At: at, Message: message, Good: i%5 == 0})
	}
	plot := picture.PlotOf(step)
	for i, point := range plot.Points {
		inside := point.Y >= plot.BandTop && point.Y <= plot.BandTop+plot.BandHeight
		if inside != point.Good || (i > 0 && point.X <= plot.Points[i-1].X) {
			t.Errorf("%q is at %d, %d; the band is %d high from %d", point.Message, point.X, point.Y, plot.BandHeight, plot.BandTop)
		}
	}
	if len(plot.Points) != len(step.Samples) || picture.PlotOf(report.Step{}) != nil {
		t.Error("want one point for each sample, and no plot for a step without samples")
	}
}

func TestReleasesThatAreShownTogetherDifferInColor(t *testing.T) {
	bars := picture.Bars([]v1alpha1.Split{
		{Versions: []v1alpha1.Share{{Release: 17}, {Release: 9}, {Release: 1}, {Release: 2}}}, {Versions: []v1alpha1.Share{{Release: 17}}},
	})
	colors := map[int]bool{}
	for _, segment := range bars[0].Segments {
		colors[segment.Color] = true
	}
	if len(colors) != 4 || bars[1].Segments[0].Color != bars[0].Segments[3].Color {
		t.Errorf("want four colors, and the same for release 17 in both bars: %v", bars)
	}
}
