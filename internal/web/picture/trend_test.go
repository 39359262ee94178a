package picture

import (
	"fmt"
	"testing"
	"time"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/analysis"
)

func TestTrendOf(t *testing.T) {
	// Each period has the candidate's bad and total requests, and then the current version's.
	for _, test := range []struct {
		name    string
		periods [][4]int64
		want    string
	}{
		{"no history", nil, ""},
		{"no requests", [][4]int64{{}, {}}, ""},
		{"one period without errors", [][4]int64{{0, 10, 0, 90}}, "M330 112 | M330 112 | 0.1% 0.2%"},
		{"both versions share a scale", [][4]int64{{1, 100, 0, 900}, {5, 100, 9, 900}}, "M52 92L330 12 | M52 112L330 92 | 2.5% 5%"},
		{
			"a period without requests is a gap, and not 0%",
			[][4]int64{{9, 9, 0, 9}, {0, 0, 0, 9}, {9, 9, 0, 9}},
			"M52 12M330 12 | M52 112L191 112L330 112 | 50% 100%",
		},
	} {
		var periods []analysis.Period
		for i, p := range test.periods {
			periods = append(periods, analysis.Period{
				End: time.Duration(i+1) * time.Second, Candidate: v1alpha1.Counts{Bad: p[0], Total: p[1]},
				Current: v1alpha1.Counts{Bad: p[2], Total: p[3]},
			})
		}
		got := ""
		if trend := TrendOf(periods); trend != nil {
			got = fmt.Sprintf("%s | %s | %s %s", trend.Candidate.Path, trend.Current.Path, trend.Levels[1].Label, trend.Levels[2].Label)
		}
		if got != test.want {
			t.Errorf("%s: got %q, want %q", test.name, got, test.want)
		}
	}
}
