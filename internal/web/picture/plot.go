package picture

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/report"
)

// The area of a plot that its points lie in, within a view of 480 by 150.
const plotLeft, plotRight, plotTop, plotBottom = 64, 464, 14, 118

// Plot is a check's samples against its bounds.
type Plot struct {
	Points []Point
	// Line joins the points that have a value.
	Line   string
	Levels []Level
	// BandTop and BandHeight are of the area in which a sample is good.
	BandTop, BandHeight int
	From, To            time.Time
}

// Point is one sample. One with no value lies below the others.
type Point struct {
	v1alpha1.Sample
	X, Y int
}

// Level is a labelled height. Bound marks the check's own.
type Level struct {
	Y     int
	Label string
	Bound bool
}

// valueOf returns NaN for a sample whose message does not begin with a number.
func valueOf(sample v1alpha1.Sample) float64 {
	first, _, _ := strings.Cut(sample.Message, " ")
	if value, err := strconv.ParseFloat(first, 64); err == nil && !math.IsInf(value, 0) {
		return value
	}
	return math.NaN()
}

// PlotOf returns nil for a step that has no samples.
func PlotOf(step report.Step) *Plot {
	if len(step.Samples) == 0 {
		return nil
	}
	var values []float64
	for _, sample := range step.Samples {
		values = append(values, valueOf(sample))
	}
	known := slices.DeleteFunc(slices.Clone(values), math.IsNaN)
	for _, bound := range []*float64{step.Min, step.Max} {
		if bound != nil {
			known = append(known, *bound)
		}
	}
	low, high := 0.0, 1.0
	if len(known) > 0 {
		low, high = slices.Min(known), slices.Max(known)
	}
	room := (high - low) / 6
	if room == 0 {
		room = max(math.Abs(high), 1)
	}
	y := func(value float64) int {
		return plotBottom - int((value-low+room)/(high-low+2*room)*(plotBottom-plotTop))
	}

	p := &Plot{BandTop: plotTop, From: step.Samples[0].At.Time, To: step.Samples[len(values)-1].At.Time}
	bottom := plotBottom
	if step.Max != nil {
		p.BandTop, p.Levels = y(*step.Max), append(p.Levels, Level{y(*step.Max), fmt.Sprintf("max %.3g", *step.Max), true})
	}
	if step.Min != nil {
		bottom, p.Levels = y(*step.Min), append(p.Levels, Level{y(*step.Min), fmt.Sprintf("min %.3g", *step.Min), true})
	}
	p.BandHeight = bottom - p.BandTop
	for _, value := range []float64{low, high} {
		const labelHeight = 12
		if !slices.ContainsFunc(p.Levels, func(l Level) bool { return max(l.Y-y(value), y(value)-l.Y) < labelHeight }) {
			p.Levels = append(p.Levels, Level{Y: y(value), Label: fmt.Sprintf("%.3g", value)})
		}
	}
	for i, sample := range step.Samples {
		const inset = 10
		point := Point{Sample: sample, X: (plotLeft + plotRight) / 2, Y: plotBottom + 4}
		if span := p.To.Sub(p.From); span > 0 {
			point.X = plotLeft + inset + int(float64(sample.At.Sub(p.From))/float64(span)*(plotRight-plotLeft-2*inset))
		}
		if !math.IsNaN(values[i]) {
			point.Y = y(values[i])
			p.Line += fmt.Sprintf("%d,%d ", point.X, point.Y)
		}
		p.Points = append(p.Points, point)
	}
	return p
}

// Segment is one version's part of a bar that is 100 long.
type Segment struct {
	v1alpha1.Share
	From int32
	// Colour goes by the release, so that it is the same behind every Service.
	Colour int
}

// Bar returns the segments of a split, the oldest release first.
func Bar(split v1alpha1.Split) []Segment {
	const colours = 4
	var segments []Segment
	var from int32
	for _, share := range slices.SortedFunc(slices.Values(split.Versions), func(a, b v1alpha1.Share) int { return int(a.Release - b.Release) }) {
		segments, from = append(segments, Segment{share, from, int(share.Release) % colours}), from+share.Weight
	}
	return segments
}
