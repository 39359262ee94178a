package graph

import (
	"cmp"
	"fmt"
	"strings"

	"sluice.dev/sluice/internal/problem"
)

// cycleProblem describes a chain of declared edges that comes back to its
// start, by itself or because its last object is in a later wave than its first.
func cycleProblem(c *catalog, chain []edge) problem.Problem {
	first, last := chain[0].from, chain[len(chain)-1].to
	path := []string{c.refs[first].String()}
	var reasons []string
	for _, e := range chain {
		path = append(path, c.refs[e.to].String())
		reasons = append(reasons, fmt.Sprintf("%s needs %s by %s", c.refs[e.from], c.refs[e.to], e.declared))
	}
	fix := "Remove one of these dependencies."
	if last != first {
		path = append(path, c.refs[first].String())
		reasons = append(reasons, fmt.Sprintf("%s (wave %s) comes after %s (wave %s) by %s",
			c.refs[last], writtenWave(c, last), c.refs[first], writtenWave(c, first), annotationOf(c.Objects[last], argoSyncWave)))
		fix = fmt.Sprintf("Remove one of these dependencies, or put %s in a wave no earlier than that of %s.", c.refs[first], c.refs[last])
	}
	return problem.Problem{
		Origin: cmp.Or(chain[0].declared.origin(), c.Objects[first].Origin),
		Object: c.refs[first].String(),
		Cause:  fmt.Sprintf("dependency cycle: %s (%s)", strings.Join(path, " → "), strings.Join(reasons, "; ")),
		Fix:    fix,
	}
}

func writtenWave(c *catalog, object int) string {
	return cmp.Or(strings.TrimSpace(c.Objects[object].Annotation(argoSyncWave)), "0")
}

func (d *declaration) String() string {
	if origin := d.origin().String(); origin != "" {
		return d.by + " at " + origin
	}
	return d.by
}
