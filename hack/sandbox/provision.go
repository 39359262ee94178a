package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"sync"

	"golang.org/x/sync/errgroup"
)

// errNoRealNode marks what a real node lacks on this machine, as against a failure to start.
var errNoRealNode = errors.New("cannot run a real node")

var (
	serverPackage = condaPackage("kubernetes-server", kubernetesVersion) // It brings the node's programs too.

	controlPlaneSupply = supply{
		wanted: []requirement{
			kubernetesRequirement("kube-apiserver"),
			kubernetesRequirement("kube-controller-manager"),
			kubernetesRequirement("kube-scheduler"),
		},
		conda: serverPackage,
		built: &source{entry: kubernetesBuild("controlplane", ".", "10 minutes"), multiCall: "controlplane"},
	}
	kubeletSupply = supply{
		wanted: []requirement{kubernetesRequirement("kubelet"), kubernetesRequirement("kube-proxy")},
		conda:  serverPackage,
	}
	corednsSupply = supply{wanted: []requirement{corednsRequirement}, conda: condaPackage("coredns", corednsVersion)}

	etcdBuild = goProgram{name: "etcd", module: "go.etcd.io/etcd/server/v3", version: etcdVersion, estimate: "a minute"}.source()
)

// provision gets every program that a kind needs, fetching some while it builds others.
func provision(ctx context.Context, c cache, k kind) (plan, error) {
	if k == kindReal {
		if err := checkRealNode(ctx, c); err != nil {
			return plan{}, fmt.Errorf("%w: %w", errNoRealNode, err)
		}
	}
	p := plan{Kind: k, Programs: programs{}}
	group, ctx := errgroup.WithContext(ctx)
	var mu sync.Mutex
	gather := func(obtain func() (programs, error)) {
		group.Go(func() error {
			found, err := obtain()
			mu.Lock()
			defer mu.Unlock()
			maps.Copy(p.Programs, found)
			return err
		})
	}

	gather(func() (programs, error) { return obtainControlPlane(ctx, c, k) })
	if k == kindSimulated {
		gather(func() (found programs, err error) {
			found, p.Stages, err = obtainKwok(ctx, c)
			return found, err
		})
	} else {
		p.Addons = addonsDigest()
		for _, s := range []supply{corednsSupply, traefikSupply, prometheusSupply} {
			gather(func() (programs, error) { return forRealNode(s.obtain(ctx, c)) })
		}
		group.Go(func() (err error) {
			p.GatewayCRDs, err = obtainGatewayCRDs(ctx, c)
			return err
		})
		gather(func() (found programs, err error) {
			found, p.CNIPlugins, err = obtainContainerRuntime(ctx, c)
			return forRealNode(found, err)
		})
		group.Go(func() (err error) {
			p.Images, err = obtainImages(ctx, c)
			return err
		})
	}
	err := group.Wait()
	return p, err
}

func forRealNode(found programs, err error) (programs, error) {
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errNoRealNode, err)
	}
	return found, nil
}

// checkRealNode is quick, so that nothing is fetched for a node that cannot run.
func checkRealNode(ctx context.Context, c cache) error {
	if err := checkIsolation(ctx); err != nil {
		return err
	}
	for _, s := range []supply{kubeletSupply, corednsSupply, traefikSupply, prometheusSupply} {
		if !s.atHand(ctx, c) {
			return s.errUnavailable()
		}
	}
	return nil
}

// obtainControlPlane returns etcd and Kubernetes' own programs.
func obtainControlPlane(ctx context.Context, c cache, k kind) (programs, error) {
	group, ctx := errgroup.WithContext(ctx)
	etcd := []requirement{{program: "etcd"}}
	var found, node, store programs
	group.Go(func() (err error) {
		if k == kindReal {
			if node, err = forRealNode(kubeletSupply.obtain(ctx, c)); err != nil {
				return err
			}
		}
		found, err = controlPlaneSupply.obtain(ctx, c)
		return err
	})
	// A control plane built from source holds an etcd already.
	combined := controlPlaneSupply.built
	holdsEtcd := c.has(combined.entry) || !controlPlaneSupply.atHand(ctx, c)
	if !holdsEtcd {
		group.Go(func() error {
			dir, err := c.get(ctx, etcdBuild.entry)
			store = etcdBuild.programs(dir, etcd)
			return err
		})
	} else {
		store = combined.programs(c.path(combined.entry), etcd)
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	maps.Copy(found, node)
	maps.Copy(found, store)
	return found, nil
}
