// Package simulated tests sluice against a real control plane whose pods are simulated.
package simulated
