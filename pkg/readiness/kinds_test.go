package readiness_test

import (
	"fmt"
	"strings"
	"testing"
)

// conds writes conditions given as "Type=Status [Reason [message]]".
func conds(all ...string) string {
	var entries []string
	for _, text := range all {
		parts := append(strings.SplitN(text, " ", 3), "", "")
		name, status, _ := strings.Cut(parts[0], "=")
		entries = append(entries, fmt.Sprintf("{type: %s, status: %q, reason: %q, message: %q}", name, status, parts[1], parts[2]))
	}
	return "conditions: [" + strings.Join(entries, ", ") + "]"
}

func with(apiVersion, kind, spec, status string) scene {
	return alone(fmt.Sprintf("apiVersion: %s, kind: %s, metadata: {uid: u, namespace: shop, generation: 2}, spec: {%s}, status: {%s}",
		apiVersion, kind, spec, status))
}

func (s scene) after(events ...string) scene {
	s.events = events
	return s
}

func TestMistakesOfKstatus(t *testing.T) {
	cases{
		"running Job": {alone(job("active: 1")), "Progressing", ""},
		"failed Pod":  {alone(barePod("", "phase: Failed, "+app("state: "+exited))), "Failed", "exit code 3"},
		"OnDelete StatefulSet": {
			alone(workload("apps/v1", "StatefulSet", "updateStrategy: {type: OnDelete}", "replicas: 1, readyReplicas: 1")), "Suspended", "OnDelete",
		},
		"custom resource with no status": {alone("apiVersion: example.io/v1, kind: Database"), "Progressing+Silent", "no status"},
		"LoadBalancer with no address":   {with("v1", "Service", "type: LoadBalancer", ""), "Progressing", "address"},
		"paused Deployment":              {alone(workload("apps/v1", "Deployment", "paused: true", "")), "Suspended", "paused"},
		"autoscaler with no metrics": {
			with("autoscaling/v2", "HorizontalPodAutoscaler", "", conds("AbleToScale=True", "ScalingActive=False FailedGetResourceMetric")),
			"Ready", "no metrics",
		},
	}.run(t)
}

func TestClaims(t *testing.T) {
	claim := with("v1", "PersistentVolumeClaim", "", "phase: Pending")
	firstConsumer := event("u", "WaitForFirstConsumer", "", 9)
	chosen := alone("apiVersion: v1, kind: PersistentVolumeClaim, metadata: {uid: u, annotations: {volume.kubernetes.io/selected-node: a}}")
	cases{
		"bound":       {with("v1", "PersistentVolumeClaim", "", "phase: Bound"), "Ready", ""},
		"lost":        {with("v1", "PersistentVolumeClaim", "", "phase: Lost"), "Failed+MayHeal", ""},
		"no event":    {claim, "Progressing", ""},
		"unused":      {claim.after(firstConsumer), "Suspended", "first uses"},
		"node chosen": {chosen.after(firstConsumer), "Progressing", ""},
		"no class":    {claim.after(event("u", "ProvisioningFailed", "no class", 5), event("u", "Provisioning", "", 1)), "Failed+MayHeal", "no class"},
		"class came":  {claim.after(event("u", "ProvisioningFailed", "no class", 20), firstConsumer), "Suspended", ""},
		"free volume": {with("v1", "PersistentVolume", "", "phase: Available"), "Ready", ""},
	}.run(t)
}

func TestOtherBuiltInKinds(t *testing.T) {
	const definitions = "apiextensions.k8s.io/v1"
	cases{
		"ConfigMap":          {alone("apiVersion: v1, kind: ConfigMap"), "Ready", ""},
		"Role":               {alone("apiVersion: rbac.authorization.k8s.io/v1, kind: Role"), "Ready", ""},
		"being deleted":      {alone("apiVersion: v1, kind: ConfigMap, metadata: {deletionTimestamp: " + ago(1) + "}"), "Progressing", "deleted"},
		"malformed":          {with("apps/v1", "Deployment", "replicas: many", ""), "Failed", "type"},
		"Namespace":          {with("v1", "Namespace", "", "phase: Terminating"), "Progressing", ""},
		"Node":               {with("v1", "Node", "", conds("Ready=True")), "Ready", ""},
		"Service":            {with("v1", "Service", "", ""), "Ready", ""},
		"LoadBalancer":       {with("v1", "Service", "type: LoadBalancer", "loadBalancer: {ingress: [{ip: 192.0.2.1}]}"), "Ready", "192.0.2.1"},
		"Ingress":            {with("networking.k8s.io/v1", "Ingress", "", ""), "Progressing+Silent", ""},
		"CRD":                {with(definitions, "CustomResourceDefinition", "", conds("Established=True")), "Ready", ""},
		"new CRD":            {with(definitions, "CustomResourceDefinition", "", ""), "Progressing", ""},
		"CRD's name taken":   {with(definitions, "CustomResourceDefinition", "", conds("NamesAccepted=False PluralConflict")), "Failed+MayHeal", ""},
		"APIService":         {with("apiregistration.k8s.io/v1", "APIService", "", conds("Available=False MissingEndpoints")), "Progressing", "MissingEndpoints"},
		"new autoscaler":     {with("autoscaling/v2", "HorizontalPodAutoscaler", "", ""), "Ready", ""},
		"nothing to scale":   {with("autoscaling/v2", "HorizontalPodAutoscaler", "", conds("AbleToScale=False FailedGetScale")), "Failed+MayHeal", ""},
		"budget has no pods": {with("policy/v1", "PodDisruptionBudget", "", "observedGeneration: 2, "+conds("DisruptionAllowed=False InsufficientPods")), "Ready", ""},
	}.run(t)
}

func TestGatewayAPI(t *testing.T) {
	const api = "gateway.networking.k8s.io/v1"
	route := func(reports ...string) scene {
		return with(api, "HTTPRoute", "parentRefs: [{name: edge}]", "parents: ["+strings.Join(reports, ", ")+"]")
	}
	report := func(parent, conditions string) string {
		return "{parentRef: {name: " + parent + ", namespace: shop}, " + conditions + "}"
	}
	accepted := report("edge", conds("Accepted=True", "ResolvedRefs=True"))
	up := conds("Accepted=True", "Programmed=True")
	cases{
		"class":          {with(api, "GatewayClass", "", conds("Accepted=True")), "Ready", ""},
		"no controller":  {with(api, "Gateway", "", conds("Accepted=Unknown Pending")), "Progressing+Silent", ""},
		"no address":     {with(api, "Gateway", "", conds("Accepted=True", "Programmed=False AddressNotAssigned")), "Progressing", ""},
		"gateway":        {with(api, "Gateway", "", up), "Ready", ""},
		"bad listener":   {with(api, "Gateway", "", up+", listeners: [{name: tls, "+conds("ResolvedRefs=False InvalidCertificateRef")+"}]"), "Failed+MayHeal", "listener tls"},
		"route":          {route(accepted), "Ready", ""},
		"unclaimed":      {route(), "Progressing+Silent", ""},
		"no backend":     {route(report("edge", conds("Accepted=True", "ResolvedRefs=False BackendNotFound"))), "Failed+MayHeal", "parent edge"},
		"former parent":  {route(accepted, report("gone", conds("Accepted=False NoMatchingParent"))), "Ready", ""},
		"stale refusal":  {route(report("edge", `conditions: [{type: Accepted, status: "False", observedGeneration: 1}]`)), "Progressing", "latest change"},
		"policy":         {with(api, "BackendTLSPolicy", "", "ancestors: [{"+conds("Accepted=False Conflicted")+"}]"), "Failed+MayHeal", ""},
		"ReferenceGrant": {with(api, "ReferenceGrant", "", ""), "Ready", ""},
	}.run(t)
}

func TestOpenShift(t *testing.T) {
	config := func(progress string) scene {
		return alone(workload("apps.openshift.io/v1", "DeploymentConfig", "", oneOfOne+", latestVersion: 2, "+conds(progress)))
	}
	crashing := config("Progressing=True ReplicationControllerUpdated")
	crashing.owners = []string{`metadata: {uid: rc, ownerReferences: [{uid: w}], annotations: {openshift.io/deployment-config.latest-version: "2"}}`}
	crashing.pods = []string{ownedPod("a", "rc", "", app(backOff))}
	cases{
		"rolled out":     {config(`Progressing=True NewReplicationControllerAvailable replication controller "web-2" rolled out`), "Ready", ""},
		"earlier did":    {config(`Progressing=True NewReplicationControllerAvailable replication controller "web-1" rolled out`), "Progressing", ""},
		"timed out":      {config(`Progressing=False ProgressDeadlineExceeded replication controller "web-2" has failed`), "Failed", ""},
		"crashing":       {crashing, "Failed+MayHeal", "pod a"},
		"build running":  {with("build.openshift.io/v1", "Build", "", "phase: Running"), "Progressing", ""},
		"build complete": {with("build.openshift.io/v1", "Build", "", "phase: Complete"), "Ready", ""},
		"build failed":   {with("build.openshift.io/v1", "Build", "", "phase: Failed, message: no source"), "Failed", "no source"},
		"admitted":       {with("route.openshift.io/v1", "Route", "", "ingress: [{"+conds("Admitted=True")+"}]"), "Ready", ""},
		"host taken":     {with("route.openshift.io/v1", "Route", "", "ingress: [{"+conds("Admitted=False HostAlreadyClaimed")+"}]"), "Failed+MayHeal", ""},
	}.run(t)
}
