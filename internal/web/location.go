package web

import (
	"net/http"
	"net/url"
)

// location is where the user finds the pages and the API routes of one application or pipeline.
type location struct {
	Path, API string
	// Mounted is set below the path of something else. Context is then the kubeconfig context of the cluster, if the record names one.
	Mounted bool
	Context string
	// PipelinePath is the page of the pipeline that an application belongs to, if it belongs to one.
	PipelinePath string
}

func applicationLocation(namespace, name string) location {
	path := "/apps/" + namespace + "/" + name
	return location{Path: path, API: apiRoot + "/namespaces/" + namespace + "/applications/" + name, PipelinePath: path + "/pipeline"}
}

func pipelineLocation(namespace, name string) location {
	return location{Path: "/pipelines/" + namespace + "/" + name, API: apiRoot + "/namespaces/" + namespace + "/pipelines/" + name}
}

// below returns the location of something that is mounted at a suffix of this one.
func (l location) below(suffix, kubeContext string) location {
	return location{Path: l.Path + suffix, API: l.API + suffix, Mounted: true, Context: kubeContext, PipelinePath: l.Path}
}

// TargetPath returns the page of one of a pipeline's targets.
func (l location) TargetPath(target string) string { return l.Path + targetSuffix(target) }

func targetSuffix(target string) string { return "/targets/" + url.PathEscape(target) }

type locationKey struct{}

// locationOf returns the location of the application or pipeline in a request's path.
func locationOf(r *http.Request) location {
	if mounted, ok := r.Context().Value(locationKey{}).(location); ok {
		return mounted
	}
	if name := r.PathValue("pipeline"); name != "" {
		return pipelineLocation(r.PathValue("namespace"), name)
	}
	return applicationLocation(r.PathValue("namespace"), r.PathValue("application"))
}

// pipelineAbove returns the page of the pipeline, if a request is for one of its targets, and otherwise "".
func pipelineAbove(r *http.Request) string {
	switch at := locationOf(r); {
	case r.PathValue("target") != "": // The target has not been reached.
		return at.Path
	case at.Mounted && r.PathValue("application") != "":
		return at.PipelinePath
	}
	return ""
}
