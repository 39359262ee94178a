package main

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"sync"
	"time"
)

const (
	perSecond      = 200
	requestTimeout = 10 * time.Second
	// spread shuffles the requests. Two loads at one rate would alternate, and behind a proxy that takes
	// two versions in turn each would see only one.
	spread = 10 * time.Second / perSecond
)

// runLoad carries out `load`, whose number is seconds, or `sample`, whose number is requests.
func runLoad(ctx context.Context, args arguments) error {
	number, err := args.number(2)
	if err != nil {
		return err
	}
	t, err := newTarget(args.text(1), args.from(3), requestTimeout)
	if err != nil {
		return err
	}
	reportEvery, err := durationFromEnv("REPORT_EVERY")
	if err != nil {
		return err
	}
	patience, err := durationFromEnv("AWAIT_ANSWER")
	if err != nil {
		return err
	}
	if patience > 0 {
		// Until the node knows a new Service, packets to it vanish, so a fresh try beats a long wait.
		if err := t.await(ctx, patience, 500*time.Millisecond); err != nil {
			return err
		}
		fmt.Fprintln(os.Stderr, "counting requests")
	}
	if args.text(0) == "load" {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, time.Duration(number)*time.Second)
		defer cancel()
		number *= perSecond
	}
	return json.NewEncoder(os.Stdout).Encode(load(ctx, t, number, reportEvery))
}

// load sends at a fixed rate, so that a slow or dead backend shows as failures and not as fewer requests.
func load(ctx context.Context, t target, most int, reportEvery time.Duration) counts {
	total, interval := newCounts(), newCounts()
	var mu sync.Mutex
	var requests sync.WaitGroup
	send, report := time.Tick(time.Second/perSecond), time.Tick(reportEvery) // Zero never ticks.
	for started := 0; started < most && ctx.Err() == nil; {
		select {
		case <-send:
			started++
			requests.Go(func() {
				time.Sleep(rand.N(spread))
				// A request cut off by the end of the run would count as a failure of the backend.
				body, err := t.get(context.WithoutCancel(ctx))
				mu.Lock()
				defer mu.Unlock()
				total.add(body, err)
				interval.add(body, err)
			})
		case <-report:
			mu.Lock()
			line := interval.line()
			interval = newCounts()
			mu.Unlock()
			fmt.Fprintln(os.Stderr, line) // Stdout stays one JSON document.
		}
	}
	requests.Wait()
	return total
}
