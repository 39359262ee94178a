// Package dashboard tests `sluice ui`, in a real Chromium and through its API.
package dashboard
