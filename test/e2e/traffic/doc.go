// Package traffic tests versions and routers with real requests, to pods that stop at once on SIGTERM.
package traffic
