package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
)

const (
	nodeName = "node1"
	// stepTimeout is generous, since a component that dies is noticed at once.
	stepTimeout = 3 * time.Minute
)

// supervisor runs the components of one cluster, from inside its state folder. The first of them
// to stop ends the cluster: half a cluster gives tests timeouts that explain nothing.
type supervisor struct {
	plan       plan
	fail       context.CancelCauseFunc
	components sync.WaitGroup
}

func supervise(ctx context.Context) error {
	p, err := readJSON[plan](planFile)
	if err != nil {
		return err
	}
	ctx, fail := context.WithCancelCause(ctx)
	s := &supervisor{plan: p, fail: fail}
	if err := s.boot(ctx); err != nil {
		fail(err)
	}
	<-ctx.Done()
	s.components.Wait()
	return context.Cause(ctx)
}

// recordFailure leaves the reason where `up` looks for it.
func recordFailure(err error) error {
	if err == nil || !workingDir.isSandbox() || exists(failureFile) {
		return err
	}
	return errors.Join(err, writeFile(failureFile, []byte(err.Error())))
}

func (s *supervisor) boot(ctx context.Context) error {
	startNode, nodeComponent := s.startSimulatedNode, "kwok"
	if s.plan.Kind == kindReal {
		startNode, nodeComponent = s.startRealNode, "kubelet"
		if err := s.startRelay(ctx); err != nil {
			return err
		}
	}
	client, err := s.startControlPlane(ctx)
	if err != nil {
		return err
	}
	if err := startCloud(ctx, client); err != nil {
		return err
	}
	if err := startNode(ctx, client); err != nil {
		return err
	}
	if err := await(ctx, "kube-controller-manager", func(ctx context.Context) error { return checkDefaults(ctx, client) }); err != nil {
		return err
	}
	if err := await(ctx, nodeComponent, func(ctx context.Context) error { return checkNode(ctx, client) }); err != nil {
		return err
	}
	if s.plan.Kind == kindReal {
		if err := awaitAddons(ctx, client); err != nil {
			return err
		}
	}
	return writeFile(kindFile, []byte(s.plan.Kind))
}

// start runs a component until the cluster ends. A failure to start ends the cluster too, and so
// shows in the next await. The channel is closed once a component that has started is gone.
func (s *supervisor) start(ctx context.Context, name string, args ...string) <-chan struct{} {
	gone := make(chan struct{})
	output, err := os.OpenFile(workingDir.logPath(name), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		s.fail(fmt.Errorf("create the log of %s: %w", name, err))
		return gone
	}
	defer closeQuietly(output)
	program := s.plan.Programs[name]
	cmd := command(ctx, program[0], slices.Concat(program[1:], args)...)
	cmd.Stdout, cmd.Stderr = output, output
	if err := cmd.Start(); err != nil {
		s.fail(fmt.Errorf("start %s: %w", name, err))
		return gone
	}
	// On a real node the pid belongs to another namespace, and would name a stranger to `down`.
	if s.plan.Kind == kindSimulated {
		if err := workingDir.recordProcess(name, cmd.Process.Pid); err != nil {
			s.fail(err)
		}
	}
	s.components.Go(func() {
		defer close(gone)
		if exit := cmd.Wait(); ctx.Err() == nil {
			s.fail(stoppedError(workingDir, name, exit))
		}
	})
	return gone
}

// await retries check until it passes. If it never does, the component's log is the one shown.
func await(ctx context.Context, component string, check func(context.Context) error) error {
	step, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	var reason error
	err := poll(step, func() bool {
		err := check(step)
		if reason == nil || step.Err() == nil {
			reason = err
		}
		return err == nil
	})
	if err == nil || ctx.Err() != nil {
		return err
	}
	return fmt.Errorf("%s is not ready after %s: %w; %s", component, stepTimeout, reason, logTail(workingDir, component))
}

func checkDefaults(ctx context.Context, client kubernetes.Interface) error {
	if _, err := client.CoreV1().ServiceAccounts(metav1.NamespaceDefault).Get(ctx, "default", metav1.GetOptions{}); err != nil {
		return fmt.Errorf("get the default ServiceAccount: %w", err)
	}
	// A controller fills this role in, and until then binding it grants nothing.
	admin, err := client.RbacV1().ClusterRoles().Get(ctx, "admin", metav1.GetOptions{})
	if err != nil {
		return fmt.Errorf("get the admin role: %w", err)
	}
	if len(admin.Rules) == 0 {
		return errors.New("the admin role has no rules yet")
	}
	return nil
}

func checkNode(ctx context.Context, client kubernetes.Interface) error {
	node, err := client.CoreV1().Nodes().Get(ctx, nodeName, metav1.GetOptions{})
	if err != nil {
		return fmt.Errorf("get the node: %w", err)
	}
	return checkTakesPods(node)
}

func checkTakesPods(node *corev1.Node) error {
	i := slices.IndexFunc(node.Status.Conditions, func(c corev1.NodeCondition) bool { return c.Type == corev1.NodeReady })
	switch {
	case i < 0:
		return errors.New("the node has not reported")
	case node.Status.Conditions[i].Status != corev1.ConditionTrue:
		return fmt.Errorf("the node is not Ready: %s", node.Status.Conditions[i].Message)
	case len(node.Spec.Taints) > 0:
		return fmt.Errorf("the node has the taint %s", node.Spec.Taints[0].Key)
	}
	return nil
}
