package kube

import (
	"maps"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// versioned takes NAME@VERSION.
func versioned(text string) *unstructured.Unstructured {
	name, version, _ := strings.Cut(text, "@")
	object := &unstructured.Unstructured{}
	object.SetName(name)
	object.SetResourceVersion(version)
	return object
}

func TestNoObjectGoesBackInTime(t *testing.T) {
	t.Parallel()
	// A read begins with "ask", and its answer is "list VERSION OBJECT...".
	for name, test := range map[string]struct{ script, want string }{
		"an event older than our write":       {"write a@5; event a@4", "a@5"},
		"a deletion older than our write":     {"write a@5; deleted a@4", "a@5"},
		"a write answered after a change":     {"event a@6; write a@5", "a@6"},
		"a write answered after a deletion":   {"event a@5; deleted a@6; write a@5", ""},
		"a list older than our write":         {"ask; write a@5; list 4 a@3", "a@5"},
		"a list from before we created it":    {"ask; write a@5; list 4", "a@5"},
		"a list from after it was deleted":    {"ask; write a@5; list 6", ""},
		"a list older than a deletion":        {"event a@3; ask; deleted a@5; list 4 a@3", ""},
		"a list that shows what was missed":   {"event a@1; event b@2; ask; list 9 b@7 c@8", "b@7 c@8"},
		"an event older than a list":          {"ask; list 9; event a@8", ""},
		"a cluster restored from a backup":    {"event a@9; ask; list 4 a@3", "a@3"},
		"versions that cannot be compared":    {"event a@y; event a@x", "a@x"},
		"versions with more digits are newer": {"write a@10; event a@9", "a@10"},
	} {
		r := newReplica(func(o *unstructured.Unstructured) (string, Parent) {
			return o.GetName() + "@" + o.GetResourceVersion(), ""
		})
		var since int
		for step := range strings.SplitSeq(test.script, ";") {
			switch words := strings.Fields(step); words[0] {
			case "write":
				r.write(versioned(words[1]))
			case "event", "deleted":
				r.observe(versioned(words[1]), words[0] == "deleted")
			case "ask":
				since = r.changes
			case "list":
				var objects []unstructured.Unstructured
				for _, word := range words[2:] {
					objects = append(objects, *versioned(word))
				}
				r.replace(objects, words[1], since)
			}
		}
		if got := strings.Join(r.values(maps.Keys(r.items)), " "); got != test.want {
			t.Errorf("%s: the replica holds %q, want %q", name, got, test.want)
		}
	}
}

func TestAChildFollowsItsParent(t *testing.T) {
	t.Parallel()
	r := newReplica(func(o *unstructured.Unstructured) (string, Parent) {
		return o.GetName(), Parent("of " + o.GetResourceVersion())
	})
	r.observe(versioned("a@1"), false)
	r.observe(versioned("a@2"), false)
	if len(r.children) != 1 || !r.children["of 2"]["a"] {
		t.Errorf("after a change of parent: %v", r.children)
	}
	if r.observe(versioned("a@3"), true); len(r.children) != 0 {
		t.Errorf("after the deletion: %v", r.children)
	}
}
