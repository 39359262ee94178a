// Command sluice releases whole applications to Kubernetes.
package main

import (
	"os"

	_ "k8s.io/client-go/plugin/pkg/client/auth" // the logins that kubectl knows

	_ "golang.org/x/crypto/x509roots/fallback" // for an image with no files but this program

	"sluice.dev/sluice/internal/cli"
)

func main() {
	os.Exit(cli.Main())
}
