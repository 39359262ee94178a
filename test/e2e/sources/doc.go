// Package sources tests charts, kustomizations and Templates, and taking applications over from other tools.
package sources
