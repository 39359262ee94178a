package web

import "testing"

func TestCapitalize(t *testing.T) {
	for text, want := range map[string]string{"": "", "release 3": "Release 3", "échec": "Échec"} {
		if got := capitalize(text); got != want {
			t.Errorf("capitalize(%q) = %q, want %q", text, got, want)
		}
	}
}
