package harness

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// ControllerNamespace is where `sluice install` puts the controller.
const ControllerNamespace = "sluice-system"

// Account makes a ServiceAccount that has a ClusterRole in the space's namespace, and returns the line of a spec that names it.
func (s *Space) Account(name, role string) string {
	s.TB.Helper()
	s.Kubectl("create", "serviceaccount", name)
	s.Kubectl("create", "rolebinding", name, "--clusterrole", role, "--serviceaccount", s.Namespace+":"+name)
	return "serviceAccountName: " + name
}

// InstallController runs the controller as pods of the real node, from an image of the binary under test. It stays for other tests.
func (s *Space) InstallController() {
	s.TB.Helper()
	sandbox, sluice := filepath.Dir(s.Kubeconfig), Binary(s.TB)
	once(s.TB, &installed, "controller in "+sandbox, func() (string, error) {
		image, archive := "example.test/sluice:"+s.Namespace, filepath.Join(s.Dir, "image.tar")
		if _, err := output("go", "run", "./hack/image", "-binary", sluice, "-name", image, "-archive", archive); err != nil {
			return "", err
		}
		if _, err := output(sandboxProgram(), "load", "--dir", sandbox, archive); err != nil {
			return "", err
		}
		return output(sluice, "install", "--image", image, "--kubeconfig", s.Kubeconfig)
	})
}

// Controller is a controller that runs as a process of this machine.
type Controller struct {
	*Process
	// URL is where it listens, which a --handle-url does not change.
	URL string
}

// StartController starts one, which is stopped when the test ends. It drives all that the cluster has, so use a Private space.
func (s *Space) StartController(flags ...string) Controller {
	s.TB.Helper()
	p := s.Start(append([]string{"controller", "--listen", "127.0.0.1:0", "--leader-elect=false"}, flags...)...).Await("Starting workers")
	s.TB.Cleanup(func() { p.Signal(syscall.SIGTERM) })
	var first struct{ Listen string }
	for line := range strings.Lines(p.stderr.String()) {
		if json.Unmarshal([]byte(line), &first) == nil && first.Listen != "" {
			break
		}
	}
	return Controller{p, "http://" + first.Listen}
}

// KillPod ends a pod's process on the real node with SIGKILL, which no request to the API server does.
func (s *Space) KillPod(name string) {
	s.TB.Helper()
	files, _ := filepath.Glob("/proc/[0-9]*/environ")
	for _, file := range files {
		var pid int
		if data, _ := os.ReadFile(file); strings.Contains("\x00"+string(data), "\x00HOSTNAME="+name+"\x00") && json.Unmarshal([]byte(filepath.Base(filepath.Dir(file))), &pid) == nil {
			if process, err := os.FindProcess(pid); err == nil && process.Kill() == nil {
				return
			}
		}
	}
	s.TB.Fatalf("pod %s has no process", name)
}
