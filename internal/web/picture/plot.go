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
	"sluice.dev/sluice/internal/slicesx"
)

// The edges of the area that contains the points, within an SVG viewBox of 480 by 150.
const plotLeft, plotRight, plotTop, plotBottom = 64, 464, 14, 118

// Plot is the layout of a check's samples over time, with the check's min and max.
type Plot struct {
	Points []Point
	// Line is the SVG polyline through the points that have a value.
	Line   string
	Levels []Level
	// BandTop and BandHeight locate the band between min and max, in which a sample is good.
	BandTop, BandHeight int
	From, To            time.Time
}

// Point is one sample. A sample with no value is drawn below the plot area.
type Point struct {
	v1alpha1.Sample
	X, Y int
}

// Level is a labelled horizontal line. Bound is set if it is the check's min or max.
type Level struct {
	Y     int
	Label string
	Bound bool
}

// valueOf returns a sample's value, or NaN if it has no finite value.
// A Sample stores its value only as the first word of its message, as in "3 is above the max of 2".
func valueOf(sample v1alpha1.Sample) float64 {
	first, _, _ := strings.Cut(sample.Message, " ")
	if value, err := strconv.ParseFloat(first, 64); err == nil && !math.IsInf(value, 0) {
		return value
	}
	return math.NaN()
}

// PlotOf lays out the samples of a check. It returns nil if the step has no samples.
func PlotOf(step report.Step) *Plot {
	if len(step.Samples) == 0 {
		return nil
	}
	values := slicesx.Map(step.Samples, valueOf)
	known := slicesx.Filter(values, func(value float64) bool { return !math.IsNaN(value) })
	for _, bound := range []*float64{step.Min, step.Max} {
		if bound != nil {
			known = append(known, *bound)
		}
	}
	low, high := 0.0, 1.0
	if len(known) > 0 {
		low, high = slices.Min(known), slices.Max(known)
	}
	padding := (high - low) / 6
	if padding == 0 {
		padding = max(math.Abs(high), 1)
	}
	y := func(value float64) int {
		return plotBottom - int((value-low+padding)/(high-low+2*padding)*(plotBottom-plotTop))
	}

	p := &Plot{BandTop: plotTop, From: step.Samples[0].At.Time, To: step.Samples[len(values)-1].At.Time}
	bottom := plotBottom
	if step.Max != nil {
		p.BandTop = y(*step.Max)
		p.Levels = append(p.Levels, Level{p.BandTop, fmt.Sprintf("max %.3g", *step.Max), true})
	}
	if step.Min != nil {
		bottom = y(*step.Min)
		p.Levels = append(p.Levels, Level{bottom, fmt.Sprintf("min %.3g", *step.Min), true})
	}
	p.BandHeight = bottom - p.BandTop
	// Label the lowest and highest values too, unless that would overlap another label.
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
