package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"time"

	"k8s.io/client-go/kubernetes"
)

// restart asks the supervisor through a file, which also reaches it in a real node's namespaces.
func restart(ctx context.Context, dir stateDir) error {
	_, supervisor, isUp := dir.running()
	if !isUp {
		return fmt.Errorf("no sandbox is up in %s", dir)
	}
	began := time.Now()
	if err := writeFile(dir.path(restartFile), nil); err != nil {
		return err
	}
	if err := poll(ctx, func() bool { return !exists(dir.path(restartFile)) || !supervisor.alive() }); err != nil {
		return err
	}
	if !supervisor.alive() {
		failure, _ := os.ReadFile(dir.path(failureFile))
		return fmt.Errorf("the sandbox has stopped: %s", failure)
	}
	log.Printf("restarted the API server in %s", since(began))
	return nil
}

// startAPIServer returns once it is ready, and replaces it whenever that is asked for.
func (s *supervisor) startAPIServer(ctx context.Context, client kubernetes.Interface, flags []string) error {
	const name = "kube-apiserver"
	life, kill := context.WithCancel(ctx)
	gone := s.start(life, name, flags...)
	if err := await(ctx, name, func(ctx context.Context) error {
		return client.CoreV1().RESTClient().Get().AbsPath("/readyz").Do(ctx).Error()
	}); err != nil {
		kill()
		return err
	}
	if err := os.RemoveAll(restartFile); err != nil {
		s.fail(err)
	}
	s.components.Go(func() {
		ended := poll(ctx, func() bool { return exists(restartFile) })
		kill()
		if <-gone; ended != nil {
			return
		}
		if err := s.startAPIServer(ctx, client, flags); err != nil {
			s.fail(err)
		}
	})
	return nil
}
