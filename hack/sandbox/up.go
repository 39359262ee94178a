package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"time"
)

const simulatedNotice = "pods are simulated: any image is ready at once, Jobs succeed, nothing runs and there are no logs"

func up(ctx context.Context, dir stateDir, wanted kind) error {
	c, err := openCache()
	if err != nil {
		return err
	}
	unlock, err := c.lockSandbox(ctx, dir)
	if err != nil {
		return err
	}
	defer unlock()
	if err := dir.checkOwned(); err != nil {
		return err
	}
	if wanted == kindSimulated {
		return ensureUp(ctx, c, dir, kindSimulated)
	}

	err = ensureUp(ctx, c, dir, kindReal)
	if !errors.Is(err, errNoRealNode) || ctx.Err() != nil {
		return err
	}
	if wanted == kindReal {
		return fmt.Errorf("%w\nSANDBOX=simulated or --kind simulated works anywhere", err)
	}
	log.Printf("%v; using a simulated one", err)
	return ensureUp(ctx, c, dir, kindSimulated)
}

func ensureUp(ctx context.Context, c cache, dir stateDir, k kind) error {
	current, _, isUp := dir.running()
	if isUp && current.Kind == k && !imagesAreStale(current) && !addonsAreStale(current) {
		announce(dir, k, "already up")
		return nil
	}
	p, err := provision(ctx, c, k)
	if err != nil {
		return err
	}
	switch {
	case isUp && current.Kind != k:
		log.Printf("replacing the %s sandbox in %s with a %s one", current.Kind, dir, k)
	case isUp && addonsAreStale(current):
		log.Printf("the Gateway or Prometheus has changed, so the sandbox in %s starts afresh", dir)
	case isUp:
		log.Printf("hack/testapp has changed, so the sandbox in %s starts afresh", dir)
	case dir.isSandbox():
		log.Printf("the sandbox in %s has stopped, so it starts afresh", dir)
	}
	if dir.isSandbox() {
		if err := destroy(ctx, dir); err != nil {
			return err
		}
	}

	log.Printf("starting Kubernetes %s with a %s node", kubernetesVersion, k)
	began := time.Now()
	if err := start(ctx, dir, p); err != nil {
		// The folder stays, for its logs.
		return errors.Join(err, stopProcesses(context.WithoutCancel(ctx), dir))
	}
	announce(dir, k, "up in "+since(began))
	return nil
}

func announce(dir stateDir, k kind, state string) {
	log.Printf("%s, with a %s node; kubeconfig: %s", state, k, dir.path(kubeconfigFile))
	if k == kindSimulated {
		log.Print(simulatedNotice)
	}
}

func since(began time.Time) string { return time.Since(began).Round(100 * time.Millisecond).String() }

// start leaves a supervisor running, and returns once it reports the cluster ready.
func start(ctx context.Context, dir stateDir, p plan) error {
	api, err := listenOnFreePort(ctx)
	if err != nil {
		return err
	}
	defer closeQuietly(api)
	etcd, err := listenOnFreePort(ctx)
	if err != nil {
		return err
	}
	closeQuietly(etcd)
	p.APIPort, p.EtcdPort = portOf(api), portOf(etcd)
	if err := dir.create(p); err != nil {
		return err
	}

	output, err := os.Create(dir.logPath(supervisorName))
	if err != nil {
		return fmt.Errorf("create the supervisor's log: %w", err)
	}
	defer closeQuietly(output)
	self, err := os.Executable()
	if err != nil {
		return fmt.Errorf("find this program: %w", err)
	}
	supervisor := exec.CommandContext(context.WithoutCancel(ctx), self, superviseCommand)
	supervisor.Dir, supervisor.Stdout, supervisor.Stderr = string(dir), output, output
	detach(supervisor)
	if p.Kind == kindReal {
		socket, err := api.File()
		if err != nil {
			return fmt.Errorf("hand over the API server's port: %w", err)
		}
		defer closeQuietly(socket)
		supervisor.Args[1], supervisor.ExtraFiles = isolateCommand, []*os.File{socket}
		inNewNamespaces(supervisor)
	}
	closeQuietly(api)
	if err := supervisor.Start(); err != nil {
		return fmt.Errorf("start the supervisor: %w", err)
	}
	if err := dir.recordProcess(supervisorName, supervisor.Process.Pid); err != nil {
		return errors.Join(err, supervisor.Process.Kill())
	}
	return awaitSupervisor(ctx, dir, p.Kind, supervisor)
}

// awaitSupervisor needs no deadline: the supervisor has one, and knows what it was waiting for.
func awaitSupervisor(ctx context.Context, dir stateDir, k kind, supervisor *exec.Cmd) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	go func() {
		exit := supervisor.Wait()
		failure, err := os.ReadFile(dir.path(failureFile))
		if err != nil {
			failure = []byte(stoppedError(dir, supervisorName, exit).Error())
		}
		advice := "all logs are in " + dir.path(logsDir)
		if k == kindReal {
			advice += "; if this machine cannot run a real node, set SANDBOX=simulated"
		}
		cancel(fmt.Errorf("%s\n%s", failure, advice))
	}()
	return poll(ctx, func() bool { return exists(dir.path(kindFile)) })
}

// poll returns when done does, or with the cause of the context's end.
func poll(ctx context.Context, done func() bool) error {
	tick := time.NewTicker(50 * time.Millisecond)
	defer tick.Stop()
	for !done() {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-tick.C:
		}
	}
	return nil
}
