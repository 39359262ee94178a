// Package controller tests the controller: as pods of the real node, and as a process beside a cluster of its own.
package controller
