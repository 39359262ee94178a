package execution

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/call"
	"sluice.dev/sluice/internal/plan"
	"sluice.dev/sluice/internal/program"
	"sluice.dev/sluice/internal/scrape"
)

// scraperKey identifies one attempt of an analysis step.
type scraperKey struct {
	task    string
	attempt int32
}

// startScrape starts one round of an analysis step's scrapes in the background. A later observation picks up the result.
// input is the base of the requests to the step's Prometheus, if it has one.
func (x *Execution) startScrape(ctx context.Context, task program.Task, input call.Input) error {
	step := plan.StepOf(x.Status, task.ID)
	key := scraperKey{task.ID, step.Attempts}
	if scraper := x.scrapers[key]; scraper == nil || scraper.Closed() {
		since := cmp.Or(step.Analysis.ScrapedAt, step.StartedAt).Time
		scraper, err := scrape.New(ctx, x.factory.Session, task.Analysis, since, x.prometheusClient(task, input))
		if err != nil {
			return err
		}
		x.scrapers[key] = scraper
	}
	scraper := x.scrapers[key]
	x.calls.StartFunc(ctx, x.attemptOf(task.ID), func(ctx context.Context) plan.CallState {
		return plan.CallState{Done: true, Interval: scraper.Scrape(ctx)}
	})
	return nil
}

// prometheusClient returns the client of an analysis step's Prometheus, or nil if the step scrapes its pods directly.
func (x *Execution) prometheusClient(task program.Task, input call.Input) scrape.PrometheusClient {
	if task.Analysis.Prometheus == nil {
		return nil
	}
	input.Call = task.Analysis.Prometheus
	return func(ctx context.Context, query string) (json.RawMessage, error) {
		return x.calls.QueryVector(ctx, input, query)
	}
}

// closeUnusedScrapers closes the connections of the analysis steps that have ended, or wait for a person.
func (x *Execution) closeUnusedScrapers() {
	maps.DeleteFunc(x.scrapers, func(key scraperKey, scraper *scrape.Scraper) bool {
		step := plan.StepOf(x.Status, key.task)
		unused := step.State != v1alpha1.StepRunning || step.Attempts != key.attempt || plan.AwaitsApproval(step)
		if unused {
			scraper.Close()
		}
		return unused
	})
}
