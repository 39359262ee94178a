package render

import (
	"cmp"
	"maps"

	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/source/helm"
)

// Override returns the upload with values and parameters that win over its own.
func Override(upload bundle.Upload, values helm.Overrides, parameters map[string]string) (bundle.Upload, error) {
	all := map[string]string{}
	maps.Copy(all, upload.Parameters)
	maps.Copy(all, parameters)
	var err error
	upload.Values, err = values.Over(upload.Values)
	upload.Parameters, upload.LocateValue = all, values.Locate
	return upload, err
}

// Underlay returns the upload with files of values that its own win over.
func Underlay(upload bundle.Upload, files helm.Overrides) bundle.Upload {
	own := helm.Overrides{Files: []helm.Layer{{Values: upload.Values, Locate: func(string) problem.Origin { return problem.Origin{File: "the stored values"} }}}}
	base, _ := files.Over(nil) // only flags can fail
	given := upload.LocateValue
	upload.Values, _ = own.Over(base)
	upload.LocateValue = func(path []string) (origin problem.Origin) {
		if given != nil {
			origin = given(path)
		}
		return cmp.Or(origin, own.Locate(path), files.Locate(path))
	}
	return upload
}
