package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"time"
)

type loadResult struct {
	Sent    int            `json:"sent"`
	Failed  int            `json:"failed"`
	Answers map[string]int `json:"answers"`
}

// load sends at a fixed rate, on a new connection each time, so that a slow or
// dead backend shows as failures and not as fewer requests.
func load(ctx context.Context, url string, limit time.Duration) loadResult {
	sending, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	client := &http.Client{Timeout: 3 * time.Second, Transport: &http.Transport{DisableKeepAlives: true}}
	result := loadResult{Answers: map[string]int{}}

	var mu sync.Mutex
	var requests sync.WaitGroup
	tick := time.NewTicker(5 * time.Millisecond)
	defer tick.Stop()
	for sending.Err() == nil {
		<-tick.C
		requests.Go(func() {
			// A request cut off by the end of the run would count as a failure of the backend.
			body, err := get(context.WithoutCancel(ctx), client, url)
			mu.Lock()
			defer mu.Unlock()
			result.Sent++
			if err != nil {
				result.Failed++
				return
			}
			result.Answers[body]++
		})
	}
	requests.Wait()
	return result
}

func get(ctx context.Context, client *http.Client, url string) (string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, http.NoBody)
	if err != nil {
		return "", fmt.Errorf("get %s: %w", url, err)
	}
	response, err := client.Do(request)
	if err != nil {
		return "", err
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return "", fmt.Errorf("read %s: %w", url, err)
	}
	if response.StatusCode != http.StatusOK {
		return "", fmt.Errorf("get %s: status %d", url, response.StatusCode)
	}
	return strings.TrimSpace(string(body)), nil
}
