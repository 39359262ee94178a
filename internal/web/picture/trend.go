package picture

import (
	"fmt"
	"math"
	"strconv"
	"time"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/analysis"
)

// The edges of the area that contains the points, within an SVG viewBox of 340 by 140.
const trendLeft, trendRight, trendTop, trendBottom = 52, 330, 12, 112

// Trend is the layout of one comparison of an analysis: the share of bad requests over time, for both versions on one scale.
type Trend struct {
	Candidate, Current Series
	Levels             []Level
	// From and To are the elapsed times of the first and the last point.
	From, To time.Duration
}

// Series is the line of one version.
type Series struct {
	// Path is the SVG path through the points. It has a gap where the version had no requests.
	Path   string
	Points []TrendPoint
}

// TrendPoint is one period in which a version had requests.
type TrendPoint struct {
	X, Y   int
	End    time.Duration
	Counts v1alpha1.Counts
}

// TrendOf lays out the history of a comparison. It returns nil if no request has been counted.
func TrendOf(periods []analysis.Period) *Trend {
	var highest float64
	var requests int64
	for _, p := range periods {
		highest = max(highest, percentOf(p.Candidate), percentOf(p.Current))
		requests += p.Candidate.Total + p.Current.Total
	}
	if requests == 0 {
		return nil
	}
	top := scaleFor(highest)
	y := func(percent float64) int { return trendBottom - int(math.Round(percent/top*(trendBottom-trendTop))) }
	t := &Trend{From: periods[0].End, To: periods[len(periods)-1].End}
	for _, level := range []float64{0, top / 2, top} {
		t.Levels = append(t.Levels, Level{Y: y(level), Label: strconv.FormatFloat(level, 'f', -1, 32) + "%"})
	}
	series := func(countsOf func(analysis.Period) v1alpha1.Counts) (s Series) {
		command := "M"
		for _, p := range periods {
			point := TrendPoint{X: trendRight, End: p.End, Counts: countsOf(p)}
			if point.Counts.Total == 0 {
				command = "M"
				continue
			}
			if t.To > t.From {
				point.X = trendLeft + int(float64(p.End-t.From)/float64(t.To-t.From)*(trendRight-trendLeft))
			}
			point.Y = y(percentOf(point.Counts))
			s.Points, s.Path, command = append(s.Points, point), fmt.Sprintf("%s%s%d %d", s.Path, command, point.X, point.Y), "L"
		}
		return s
	}
	t.Candidate = series(func(p analysis.Period) v1alpha1.Counts { return p.Candidate })
	t.Current = series(func(p analysis.Period) v1alpha1.Counts { return p.Current })
	return t
}

func percentOf(c v1alpha1.Counts) float64 { return 100 * float64(c.Bad) / float64(max(c.Total, 1)) }

// scaleFor returns the round percentage at the top of a chart. It is never so small that a harmless difference fills the chart.
func scaleFor(highest float64) float64 {
	for _, top := range []float64{0.2, 0.5, 1, 2, 5, 10, 20, 50} {
		if highest <= top {
			return top
		}
	}
	return 100
}
