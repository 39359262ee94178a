// Command sluice releases whole applications to Kubernetes.
package main

import (
	"os"

	_ "k8s.io/client-go/plugin/pkg/client/auth" // the logins that kubectl knows

	"sluice.dev/sluice/internal/cli"
)

func main() {
	os.Exit(cli.Main())
}
