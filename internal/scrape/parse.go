package scrape

import (
	"errors"
	"io"

	"github.com/prometheus/prometheus/model/textparse"

	"sluice.dev/sluice/internal/analysis"
)

// parseExposition returns the series of the wanted names in a pod's metrics.
func parseExposition(body []byte, contentType string, wanted func(name string) bool) ([]analysis.Series, error) {
	// New also returns an error when it has had to use the fallback.
	parser, err := textparse.New(body, contentType, nil, textparse.ParserOptions{FallbackContentType: "text/plain"})
	if parser == nil {
		return nil, err
	}
	var found []analysis.Series
	// The series of one metric are adjacent, so wanted is asked once for all of them.
	var name string
	var keep bool
	for {
		entry, err := parser.Next()
		if errors.Is(err, io.EOF) {
			return found, nil
		}
		if err != nil {
			return nil, err
		}
		if entry != textparse.EntrySeries {
			continue
		}
		var series analysis.Series
		_, _, series.Value = parser.Series()
		if parser.Labels(&series.Labels); series.Name() != name {
			name, keep = series.Name(), wanted(series.Name())
		}
		if keep {
			found = append(found, series)
		}
	}
}
