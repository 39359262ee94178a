package program

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"
	_ "time/tzdata" // the controller's image has no files

	"github.com/robfig/cron/v3"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/problem"
)

// As in the CRD.
const maxWindows, maxNotifications = 50, 10

// maxOverlaps ends the search for the end of windows that never leave a gap. It is more than the minutes of a week.
const maxOverlaps = 12_000

// NoEnd stands for the end of windows in which no gap was found. One may come into sight later.
var NoEnd = time.Date(9999, time.January, 1, 0, 0, 0, 0, time.UTC)

func scheduleOf(w v1alpha1.Window) (cron.Schedule, *time.Location, error) {
	zone, err := time.LoadLocation(cmp.Or(w.TimeZone, "UTC"))
	if err != nil || w.TimeZone == "Local" {
		return nil, nil, fmt.Errorf("%q is not a time zone", w.TimeZone)
	}
	if len(strings.Fields(w.Cron)) != 5 || strings.Contains(w.Cron, "=") {
		return nil, nil, fmt.Errorf("%q does not have the five fields of cron", w.Cron)
	}
	schedule, err := cron.ParseStandard(w.Cron)
	if err == nil && w.Duration.Duration <= 0 {
		err = errors.New("its duration must be more than zero")
	}
	return schedule, zone, err
}

// FrozenUntil returns when the windows that hold at a time have all ended: zero if none holds, and NoEnd if they leave no gap.
// It passes over a window that cannot be read: the compiler refuses that.
func (s Spec) FrozenUntil(now time.Time) time.Time {
	type occurrence struct {
		schedule cron.Schedule
		length   time.Duration
		// begins is zero if it never comes.
		begins time.Time
	}
	var occurrences []occurrence
	for _, w := range s.Windows {
		if schedule, zone, err := scheduleOf(w); err == nil {
			occurrences = append(occurrences, occurrence{schedule, w.Duration.Duration, schedule.Next(now.Add(-w.Duration.Duration).In(zone))})
		}
	}
	var until time.Time
	for at, overlaps := now, 0; overlaps < maxOverlaps; at, overlaps = until, overlaps+1 {
		for i := range occurrences {
			o := &occurrences[i]
			if !o.begins.IsZero() && !o.begins.Add(o.length).After(at) {
				o.begins = o.schedule.Next(at.Add(-o.length).In(o.begins.Location()))
			}
			if end := o.begins.Add(o.length); !o.begins.IsZero() && !o.begins.After(at) && end.After(until) {
				until = end
			}
		}
		if !until.After(at) {
			return until
		}
	}
	return NoEnd
}

func (s Spec) checkOperations() problem.List {
	var problems problem.List
	add := func(field, cause, fix string) { problems = append(problems, s.problem(field, cause, fix)) }
	if len(s.Windows) > maxWindows || len(s.Notify) > maxNotifications {
		add("spec", fmt.Sprintf("it may have %d windows and %d entries of notify", maxWindows, maxNotifications), "Remove some.")
	}
	for i, w := range s.Windows {
		if _, _, err := scheduleOf(w); err != nil {
			add(fmt.Sprintf("spec.windows[%d]", i), err.Error(), `Write it as in {cron: "0 16 * * FRI", duration: 64h, timeZone: Europe/Berlin}.`)
		}
	}
	events := []v1alpha1.Event{v1alpha1.EventStarted, v1alpha1.EventWaiting, v1alpha1.EventCompleted, v1alpha1.EventFailed}
	for i, n := range s.Notify {
		field := fmt.Sprintf("spec.notify[%d]", i)
		switch address, err := url.Parse(n.URL); {
		case (n.URL == "") == (n.SecretRef == nil):
			add(field, "it must have one of url and secretRef", "Put a URL that is secret in the key url of a Secret.")
		case n.URL != "" && (err != nil || address.Host == "" || (address.Scheme != "http" && address.Scheme != "https")):
			add(field+".url", "it is not a URL", "Begin it with https:// or http://.")
		case n.URL != "" && address.User != nil:
			add(field+".url", "it holds a login, which anybody who reads the Application could see", "Put the URL in the key url of a Secret, and name that in secretRef.")
		case !slices.Contains([]v1alpha1.NotificationFormat{"", v1alpha1.FormatCloudEvents, v1alpha1.FormatSlack}, n.Format):
			add(field+".format", fmt.Sprintf("%q is not a format", n.Format), "Use CloudEvents or Slack.")
		case slices.ContainsFunc(n.Events, func(e v1alpha1.Event) bool { return !slices.Contains(events, e) }):
			add(field+".events", fmt.Sprintf("%v are not all events", n.Events), fmt.Sprintf("Use some of %v.", events))
		}
	}
	return problems
}
