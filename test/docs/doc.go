// Package docs runs or validates every example in the manual, and the demo.
package docs
