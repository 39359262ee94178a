package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// kernelSettings are what the kubelet insists on. It is shown files with these values, and the
// machine's real settings stay as they are.
var kernelSettings = map[string]string{
	"vm/overcommit_memory":      "1",
	"vm/panic_on_oom":           "0",
	"kernel/panic":              "10",
	"kernel/panic_on_oops":      "1",
	"kernel/keys/root_maxkeys":  "1000000",
	"kernel/keys/root_maxbytes": "25000000",
}

// privateFolders are where the kubelet and containerd write whatever they are told.
var privateFolders = []string{"/run", "/var/log", "/var/lib/cni", "/var/lib/kubelet"}

func inNewNamespaces(cmd *exec.Cmd) {
	cmd.SysProcAttr.Cloneflags = unix.CLONE_NEWNET | unix.CLONE_NEWPID | unix.CLONE_NEWUTS | unix.CLONE_NEWIPC
	// Unshared this way, all mounts are also made private, so that none reaches the machine.
	cmd.SysProcAttr.Unshareflags = unix.CLONE_NEWNS
}

// checkIsolation tries the namespaces, since root in a container may not have them.
func checkIsolation(ctx context.Context) error {
	if os.Geteuid() != 0 {
		return errors.New("it needs root")
	}
	probe := exec.CommandContext(ctx, "/proc/self/exe", "help")
	probe.SysProcAttr = &syscall.SysProcAttr{}
	inNewNamespaces(probe)
	if err := probe.Run(); err != nil {
		return fmt.Errorf("it needs namespaces, which a container allows only if privileged: %w", err)
	}
	return nil
}

// isolate is process 1 of the real node's namespaces. It furnishes them, then runs the supervisor.
func isolate(ctx context.Context) error {
	if os.Getpid() != 1 || !workingDir.isSandbox() {
		return errors.New("only `sandbox up` can start this command")
	}
	p, err := readJSON[plan](planFile)
	if err != nil {
		return err
	}
	if err := mountPrivately(); err != nil {
		return err
	}
	if err := createNetwork(ctx, p.Programs["ip"][0]); err != nil {
		return err
	}
	// The supervisor is a child, since reaping orphans here would steal its components' exit codes.
	supervisor := exec.CommandContext(ctx, "/proc/self/exe", superviseCommand)
	supervisor.Dir, supervisor.Stdout, supervisor.Stderr = nodeStateDir, os.Stdout, os.Stderr
	supervisor.Env = append(supervisor.Environ(), "TMPDIR=/run") // containerd mounts there.
	supervisor.ExtraFiles = []*os.File{os.NewFile(relayDescriptor, "relay")}
	if err := supervisor.Start(); err != nil {
		return fmt.Errorf("start the supervisor: %w", err)
	}
	for {
		var status unix.WaitStatus
		pid, err := unix.Wait4(-1, &status, 0, nil)
		if err != nil && !errors.Is(err, unix.EINTR) {
			return fmt.Errorf("wait for the supervisor: %w", err)
		}
		if pid == supervisor.Process.Pid {
			return stoppedError(workingDir, supervisorName, fmt.Errorf("wait status %#x", status))
		}
	}
}

func mountPrivately() error {
	if err := mount("proc", "/proc", "proc", 0); err != nil {
		return err
	}
	for _, dir := range privateFolders {
		if err := mountOnFolder("tmpfs", dir, "tmpfs", 0); err != nil {
			return err
		}
	}
	if err := mountOnFolder(string(workingDir), nodeStateDir, "", unix.MS_BIND); err != nil {
		return err
	}
	for setting, value := range kernelSettings {
		file := "/run/" + strings.ReplaceAll(setting, "/", ".")
		if err := writeFile(file, []byte(value+"\n")); err != nil {
			return err
		}
		if err := mount(file, "/proc/sys/"+setting, "", unix.MS_BIND); err != nil {
			return err
		}
	}
	// crun refuses a hybrid cgroup layout. Other layouts have no such mount.
	_ = unix.Unmount("/sys/fs/cgroup/unified", unix.MNT_DETACH)
	// Shared again, but now only with the pods.
	return mount("", "/", "", unix.MS_REC|unix.MS_SHARED)
}

func mountOnFolder(source, target, filesystem string, flags uintptr) error {
	if err := os.MkdirAll(target, 0o755); err != nil {
		return fmt.Errorf("create a mount point: %w", err)
	}
	return mount(source, target, filesystem, flags)
}

func mount(source, target, filesystem string, flags uintptr) error {
	if err := unix.Mount(source, target, filesystem, flags, ""); err != nil {
		return fmt.Errorf("mount %s: %w", target, err)
	}
	return nil
}

func createNetwork(ctx context.Context, ip string) error {
	if err := unix.Sethostname([]byte(nodeName)); err != nil {
		return fmt.Errorf("name the node: %w", err)
	}
	for _, args := range [][]string{
		{"link", "set", "lo", "up"},
		// With no address of its own, a bridge takes a port's; when that pod goes, all others stall until they learn the next.
		{"link", "add", bridge, "address", "02:00:00:00:00:01", "type", "bridge"},
		{"address", "add", nodeIP + "/24", "dev", bridge},
		{"link", "set", bridge, "up"},
		// Service addresses need a route, though no link leads out of this network.
		{"route", "add", "default", "dev", bridge},
		// testapp's load comes from these.
		{"route", "add", "local", "10.243.0.0/16", "dev", "lo"},
	} {
		if err := execute(command(ctx, ip, args...)); err != nil {
			return fmt.Errorf("create the node's network: %w", err)
		}
	}
	return nil
}

// snapshotterFor avoids overlays on an overlay, which the kernel refuses and a container's disk is.
func snapshotterFor(dir string) string {
	var filesystem unix.Statfs_t
	if err := unix.Statfs(dir, &filesystem); err == nil && filesystem.Type == unix.OVERLAYFS_SUPER_MAGIC {
		return "native"
	}
	return "overlayfs"
}

// enterNetwork moves the calling thread for good, so it must be followed by become.
func enterNetwork(pid int) error {
	namespace, err := os.Open(fmt.Sprintf("/proc/%d/ns/net", pid))
	if err != nil {
		return fmt.Errorf("open the node's network, which needs root: %w", err)
	}
	defer closeQuietly(namespace)
	runtime.LockOSThread()
	if err := unix.Setns(int(namespace.Fd()), unix.CLONE_NEWNET); err != nil {
		return fmt.Errorf("enter the node's network, which needs root: %w", err)
	}
	return nil
}
