// Package realnode tests what only real pods can show: images, crashes, logs and Jobs.
package realnode
