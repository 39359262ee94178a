// Package commands tests each command of the CLI against a cluster: what it does, says and exits with.
package commands
