package main

import (
	"context"
	"fmt"
)

// load imports images into the real node, whose containerd is reached through the supervisor's view of the files.
func load(ctx context.Context, dir stateDir, archive string) error {
	p, supervisor, isUp := dir.running()
	if !isUp || p.Kind != kindReal {
		return fmt.Errorf("no sandbox with a real node is up in %s: a simulated one needs no images", dir)
	}
	socket := fmt.Sprintf("/proc/%d/root%s", supervisor.PID, containerdSocket)
	return execute(command(ctx, p.Programs["ctr"][0], "--address", socket, "--namespace", "k8s.io", "images", "import", "--no-unpack", archive))
}
