package graph

import (
	"slices"
	"strings"
	"unicode"

	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/workload"
	"sluice.dev/sluice/internal/workload/field"
)

// server is something that the API server calls: an admission webhook, a
// conversion webhook or an aggregated API.
type server struct {
	// registration is the webhook configuration, CRD or APIService.
	registration int
	// webhook is the entry in the configuration, for an admission webhook only.
	webhook map[string]any
	// converts is set for a conversion webhook.
	converts bool
	// service and backends are empty if they are not part of the application.
	service, backends []int
}

func findServers(c *catalog) []server {
	var servers []server
	add := func(s server, root map[string]any, servicePath string) {
		address := field.Labels(root, servicePath)
		s.service = c.find(refTo(bundle.Service, address["namespace"], address["name"]))
		for _, service := range s.service {
			s.backends = c.behind(service)
		}
		servers = append(servers, s)
	}
	for _, i := range c.ofKind(mutatingWebhooks, validatingWebhooks) {
		for _, webhook := range c.maps(i, "webhooks") {
			add(server{registration: i, webhook: webhook}, webhook, "clientConfig.service")
		}
	}
	for _, i := range c.ofKind(apiService) {
		add(server{registration: i}, c.Objects[i].Object, "spec.service")
	}
	for _, i := range c.ofKind(bundle.CRD) {
		if c.text(i, "spec.conversion.strategy") == "Webhook" {
			add(server{registration: i, converts: true}, c.Objects[i].Object, "spec.conversion.webhook.clientConfig.service")
		}
	}
	return servers
}

// backendEdges keep the API server from calling what is not there yet. They
// yield because some servers do not get ready until their registration exists.
func backendEdges(servers []server) []edge {
	var edges []edge
	for _, s := range servers {
		if !s.converts {
			edges = link(edges, s.registration, slices.Concat(s.service, s.backends), Settled)
		}
	}
	return edges
}

// suppliers guesses at the objects that backends need at run time although no
// edge says so. A wrong guess costs little: the object goes before the webhook.
func suppliers(c *catalog, backends []int) []int {
	var found []int
	lacking := map[string]bool{}
	for _, backend := range backends {
		found = append(found, mentioned(c, backend)...)
		for _, ref := range workload.Configuration(c.Objects[backend]) {
			if !hasContent(c, ref) {
				lacking[ref.Name] = true
			}
		}
	}
	if len(lacking) == 0 {
		return found
	}
	return append(found, makers(c, lacking)...)
}

// mentioned returns the ConfigMaps, Secrets and Services (with their workloads)
// whose names occur in a workload's arguments or environment.
func mentioned(c *catalog, backend int) []int {
	template, _ := workload.PodTemplate(c.Objects[backend])
	var texts []string
	for _, container := range slices.Concat(template.Spec.InitContainers, template.Spec.Containers) {
		texts = slices.Concat(texts, container.Command, container.Args)
		for _, variable := range container.Env {
			texts = append(texts, variable.Value)
		}
	}
	separates := func(r rune) bool { return r != '-' && r != '.' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	namespace := c.refs[backend].Namespace
	var found []int
	for _, word := range strings.FieldsFunc(strings.Join(texts, " "), separates) {
		found = append(found, c.find(refTo(bundle.ConfigMap, namespace, word))...)
		found = append(found, c.find(refTo(bundle.Secret, namespace, word))...)
		host, domain, _ := strings.Cut(word, ".")
		hostNamespace, _, _ := strings.Cut(domain, ".")
		if domain == "" {
			hostNamespace = namespace
		}
		for _, service := range c.find(refTo(bundle.Service, hostNamespace, host)) {
			found = append(append(found, service), c.behind(service)...)
		}
	}
	return found
}

func hasContent(c *catalog, ref bundle.Ref) bool {
	for _, i := range c.find(ref) {
		for _, path := range []string{"data", "stringData", "binaryData"} {
			if len(field.Labels(c.Objects[i].Object, path)) > 0 {
				return true
			}
		}
	}
	return false
}

// makers returns what may create or fill the named Secrets and ConfigMaps: any
// Job; a resource that names one, such as a Certificate, with the rest of its API
// group, such as the Issuer; and if that group's CRD is bundled, its operator,
// which could be any workload.
func makers(c *catalog, names map[string]bool) []int {
	groups := map[string]bool{}
	operatorBundled := false
	for i, ref := range c.refs {
		if strings.Contains(ref.Group, ".") && !strings.HasSuffix(ref.Group, ".k8s.io") && holdsAny(c.Objects[i].Object, names) {
			groups[ref.Group] = true
			operatorBundled = operatorBundled || len(c.definition(i)) > 0
		}
	}
	var found []int
	for i, ref := range c.refs {
		if groups[ref.Group] || c.runsPods[i] && (operatorBundled || !workload.LongRunning(c.Objects[i])) {
			found = append(found, i)
		}
	}
	return found
}

func holdsAny(value any, texts map[string]bool) bool {
	switch value := value.(type) {
	case string:
		return texts[value]
	case []any:
		return slices.ContainsFunc(value, func(item any) bool { return holdsAny(item, texts) })
	case map[string]any:
		for _, item := range value {
			if holdsAny(item, texts) {
				return true
			}
		}
	}
	return false
}
