package bench

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"sluice.dev/sluice/test/harness"
)

// samples maps each metric to its measurements.
type samples map[string][]float64

func (s samples) add(metric string, sample float64) { s[metric] = append(s[metric], sample) }

func (s samples) reportMedians(b *testing.B) {
	b.ReportMetric(0, "ns/op")
	for metric, all := range s {
		slices.Sort(all)
		if len(all) > 1 {
			// b.Log would be truncated after ten lines.
			fmt.Printf("%s %s: %.2f\n", b.Name(), metric, all)
		}
		b.ReportMetric(all[len(all)/2], metric)
	}
}

func seconds(work func()) float64 {
	start := time.Now()
	work()
	return time.Since(start).Seconds()
}

// usage is a process's resource usage so far.
type usage struct{ cpuSeconds, peakMiB float64 }

// usageOf reads /proc, because the peak memory that wait4 reports includes the parent's. It returns zero once the process has ended.
func usageOf(p *harness.Process) usage { return usageOfPID(p.PID()) }

func usageOfPID(pid int) (u usage) {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, peak, running := strings.Cut(string(status), "VmHWM:")
	const userTime, ticksPerSecond = 13, 100
	if fields := strings.Fields(string(stat)); running && len(fields) > userTime+1 {
		var user, system, kib float64
		// A value that cannot be parsed stays zero.
		_, _ = fmt.Sscan(fields[userTime]+" "+fields[userTime+1]+" "+peak, &user, &system, &kib)
		u = usage{cpuSeconds: (user + system) / ticksPerSecond, peakMiB: kib / 1024}
	}
	return u
}

// clusterCPU returns the CPU seconds that the API server, the controller manager and the rest of a sandbox have used so far.
func clusterCPU(s *harness.Space) map[string]float64 {
	cpuSeconds := map[string]float64{}
	for program, metric := range map[string]string{
		"kube-apiserver": "apiserver", "kube-controller-manager": "controllers", "etcd": "rest", "kube-scheduler": "rest", "kwok": "rest",
	} {
		var process struct{ PID int }
		data, err := os.ReadFile(filepath.Join(filepath.Dir(s.Kubeconfig), "processes", program+".json"))
		check(s, err)
		check(s, json.Unmarshal(data, &process))
		cpuSeconds[metric] += usageOfPID(process.PID).cpuSeconds
	}
	return cpuSeconds
}

// measureClusterCPU returns a function that reports how much CPU time the sandbox has used since, per application.
func measureClusterCPU(s *harness.Space, applications int, results samples) (report func()) {
	before := clusterCPU(s)
	return func() {
		for program, after := range clusterCPU(s) {
			results.add(program+"-ms/app", 1000*(after-before[program])/float64(applications))
		}
	}
}

// lastUsageOf waits for a process to end, and returns the last usage seen.
func lastUsageOf(p *harness.Process) (last usage) {
	for u := usageOf(p); u != (usage{}); u = usageOf(p) {
		last = u
		time.Sleep(10 * time.Millisecond)
	}
	return last
}

// service returns a Deployment with its ConfigMap and its Service.
func service(name, image string, replicas int) []string {
	w := harness.Workload{
		Name: name, Image: image, Spec: fmt.Sprintf("replicas: %d,", replicas), Container: "envFrom: [{configMapRef: {name: " + name + "}}],",
	}
	return []string{harness.ConfigMap(name, "hello"), w.Deployment(), harness.Service(name)}
}
