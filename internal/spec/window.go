package spec

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"
	_ "time/tzdata" // the controller's image has no time zone files

	"github.com/robfig/cron/v3"

	"sluice.dev/sluice/api/v1alpha1"
)

// maxOverlaps ends the search for a gap between freeze windows that always overlap. It is more than the minutes in a week.
const maxOverlaps = 12_000

// NoEnd is the end of a freeze in which no gap was found. A later search may find one.
var NoEnd = time.Date(9999, time.January, 1, 0, 0, 0, 0, time.UTC)

func parseWindow(w v1alpha1.Window) (cron.Schedule, *time.Location, error) {
	zone, err := time.LoadLocation(cmp.Or(w.TimeZone, "UTC"))
	if err != nil || w.TimeZone == "Local" {
		return nil, nil, fmt.Errorf("%q is not a time zone", w.TimeZone)
	}
	if len(strings.Fields(w.Cron)) != 5 || strings.Contains(w.Cron, "=") {
		return nil, nil, fmt.Errorf("%q does not have the five fields of cron", w.Cron)
	}
	schedule, err := cron.ParseStandard(w.Cron)
	if err != nil {
		return nil, nil, err
	}
	if w.Duration.Duration <= 0 {
		return nil, nil, errors.New("its duration must be greater than zero")
	}
	return schedule, zone, nil
}

// FrozenUntil returns when the freeze that is in effect now ends, following windows that overlap or touch. It returns
// zero if no window is in effect, and NoEnd if the windows leave no gap. It skips invalid windows, which Validate reports.
func (s Spec) FrozenUntil(now time.Time) time.Time {
	type occurrence struct {
		schedule cron.Schedule
		length   time.Duration
		// start is zero if the schedule never fires.
		start time.Time
	}
	var occurrences []occurrence
	for _, w := range s.Windows {
		if schedule, zone, err := parseWindow(w); err == nil {
			length := w.Duration.Duration
			occurrences = append(occurrences, occurrence{schedule, length, schedule.Next(now.Add(-length).In(zone))})
		}
	}
	var until time.Time
	at := now
	for range maxOverlaps {
		for i := range occurrences {
			o := &occurrences[i]
			if !o.start.IsZero() && !o.start.Add(o.length).After(at) {
				o.start = o.schedule.Next(at.Add(-o.length).In(o.start.Location()))
			}
			started := !o.start.IsZero() && !o.start.After(at)
			if end := o.start.Add(o.length); started && end.After(until) {
				until = end
			}
		}
		if !until.After(at) {
			return until
		}
		at = until
	}
	return NoEnd
}
