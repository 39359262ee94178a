// Package chaos puts faults between a driver and a real API server. `make test` runs a sample, and `make chaos` all of it.
package chaos
