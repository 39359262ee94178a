package stringsx

import "testing"

func TestCapitalize(t *testing.T) {
	for text, want := range map[string]string{"": "", "release 3": "Release 3", "échec": "Échec"} {
		if got := Capitalize(text); got != want {
			t.Errorf("Capitalize(%q) = %q, want %q", text, got, want)
		}
	}
}
