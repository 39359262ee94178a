package picture

import (
	"cmp"
	"slices"

	"sluice.dev/sluice/api/v1alpha1"
)

// colors is the number of the classes v0, v1 and so on in theme.css.
const colors = 8

// Segment is one version's part of a traffic bar. From and the share's Weight are percentages of the bar's width.
type Segment struct {
	v1alpha1.Share
	From  int32
	Color int
}

// OnlyByHeader reports whether the version gets requests, although its weight is 0.
func (s Segment) OnlyByHeader() bool { return s.Weight == 0 && len(s.Headers) > 0 }

// SplitBar is a traffic split with its segments, oldest release first.
type SplitBar struct {
	v1alpha1.Split
	Segments []Segment
}

// Bar returns the segments of a split that is shown on its own.
func Bar(split v1alpha1.Split) []Segment { return Bars([]v1alpha1.Split{split})[0].Segments }

// Bars lays out splits that are shown together. A release has the same color in each, and no other release has that color
// while there are colors left.
func Bars(splits []v1alpha1.Split) []SplitBar {
	colorOf := colorsOf(splits)
	bars := make([]SplitBar, len(splits))
	for i, split := range splits {
		bars[i].Split = split
		var from int32
		byRelease := func(a, b v1alpha1.Share) int { return cmp.Compare(a.Release, b.Release) }
		for _, share := range slices.SortedStableFunc(slices.Values(split.Versions), byRelease) {
			bars[i].Segments = append(bars[i].Segments, Segment{share, from, colorOf[share.Release]})
			from += share.Weight
		}
	}
	return bars
}

// colorsOf derives a color from each release's number, so that it stays the same as others come and go. If an older release
// has that color, it takes the next that is free.
func colorsOf(splits []v1alpha1.Split) map[int32]int {
	var releases []int32
	for _, split := range splits {
		for _, share := range split.Versions {
			releases = append(releases, share.Release)
		}
	}
	slices.Sort(releases)
	colorOf, taken := map[int32]int{}, map[int]bool{}
	for _, release := range slices.Compact(releases) {
		if len(taken) == colors {
			clear(taken)
		}
		color := int(release) % colors
		for taken[color] {
			color = (color + 1) % colors
		}
		colorOf[release], taken[color] = color, true
	}
	return colorOf
}
