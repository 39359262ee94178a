// Package e2e tests the sluice binary against real API servers. See package harness.
package e2e
