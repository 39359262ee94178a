// Package bench times Sluice beside the tools that it replaces, on the real node. `make bench` runs it.
package bench
