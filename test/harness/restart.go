package harness

import "path/filepath"

// RestartAPIServer kills the API server, and returns when a new one is ready. Use a Private space.
func (s *Space) RestartAPIServer() {
	s.TB.Helper()
	if _, err := output(sandboxProgram(), "restart", "--dir", filepath.Dir(s.Kubeconfig)); err != nil {
		s.TB.Fatal(err)
	}
}
