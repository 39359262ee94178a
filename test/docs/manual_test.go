package docs

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"sluice.dev/sluice/test/harness"
)

// block is one fenced example.
type block struct {
	page, section, language, text string
}

var fenceOrHeading = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$|^#+ ([^\n]*)")

// pages returns the text of each page of the manual, by its path.
func pages(t testing.TB) map[string]string {
	t.Helper()
	root, texts := os.DirFS(harness.Root()), map[string]string{}
	for _, pattern := range []string{"*.md", "docs/*.md"} {
		names, _ := fs.Glob(root, pattern)
		for _, name := range names {
			data, err := fs.ReadFile(root, name)
			if err != nil {
				t.Fatal(err)
			}
			texts[name] = string(data)
		}
	}
	return texts
}

func blocks(t testing.TB) []block {
	t.Helper()
	var all []block
	for page, text := range pages(t) {
		section := ""
		for _, match := range fenceOrHeading.FindAllStringSubmatch(text, -1) {
			if match[3] != "" {
				section = match[3]
			} else {
				all = append(all, block{page, section, match[1], match[2]})
			}
		}
	}
	return all
}

// inExample returns the space with a copy of the example application in its folder.
func inExample(s *harness.Space) *harness.Space {
	s.TB.Helper()
	if err := os.CopyFS(s.Dir, os.DirFS(filepath.Join(harness.Root(), "examples", "shop"))); err != nil {
		s.TB.Fatal(err)
	}
	return s
}

var (
	link         = regexp.MustCompile(`\]\(([^)#:]*)(?:#([^)]*))?\)`)
	notInAnchors = regexp.MustCompile(`[^a-z0-9 -]`)
)

func TestLinksLeadSomewhere(t *testing.T) {
	for page, text := range pages(t) {
		for _, match := range link.FindAllStringSubmatch(text, -1) {
			target := filepath.Join(harness.Root(), page)
			if match[1] != "" {
				target = filepath.Join(filepath.Dir(target), match[1])
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", page, err)
			} else if match[2] != "" && !hasAnchor(target, match[2]) {
				t.Errorf("%s: %s has no heading for #%s", page, match[1], match[2])
			}
		}
	}
}

func hasAnchor(path, anchor string) bool {
	data, _ := os.ReadFile(path)
	for _, match := range fenceOrHeading.FindAllStringSubmatch(string(data), -1) {
		if strings.ReplaceAll(notInAnchors.ReplaceAllString(strings.ToLower(match[3]), ""), " ", "-") == anchor {
			return true
		}
	}
	return false
}
