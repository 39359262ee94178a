package main

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"os"
	"time"
)

// site is what the server answers.
type site struct {
	version, message string
	broken           bool
	readyAt          time.Time
}

func (s site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path == "/healthz" {
		if time.Now().Before(s.readyAt) {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
		return
	}
	if s.broken {
		w.WriteHeader(http.StatusInternalServerError)
	}
	_, _ = fmt.Fprintln(w, s.version, s.message)
}

// serve stops accepting at SIGTERM with no grace period, as most real programs do.
func serve(ctx context.Context) error {
	readyAfter, err := time.ParseDuration(cmp.Or(os.Getenv("READY_AFTER"), "0s"))
	if err != nil {
		return fmt.Errorf("READY_AFTER must be a duration such as 5s: %w", err)
	}
	server := &http.Server{Addr: ":8080", ReadHeaderTimeout: 10 * time.Second, Handler: site{
		version: os.Getenv("VERSION"),
		message: os.Getenv("MESSAGE"),
		broken:  os.Getenv("BROKEN") != "",
		readyAt: time.Now().Add(readyAfter),
	}}
	failed := make(chan error, 1)
	go func() { failed <- server.ListenAndServe() }()
	select {
	case err := <-failed:
		return fmt.Errorf("serve: %w", err)
	case <-ctx.Done():
	}
	finish, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
	defer cancel()
	if err := server.Shutdown(finish); err != nil {
		return fmt.Errorf("finish open requests: %w", err)
	}
	return nil
}
