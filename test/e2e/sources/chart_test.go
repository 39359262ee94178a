package sources

import (
	"strings"
	"testing"

	"sluice.dev/sluice/test/harness"
)

const valuesConfigMap = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: values}\ndata:\n{{- range $key, $value := omit .Values \"global\" \"sub\" \"off\" }}\n  {{ $key }}: {{ print $value | quote }}\n{{- end }}\n"

func TestValuesAndDependenciesAreAsInHelm(t *testing.T) {
	t.Parallel()
	s := harness.Simulated(t)
	writeChart(s, map[string]string{
		"Chart.yaml":  chartYAML + "dependencies:\n- {name: sub, version: 1.x, repository: 'file://../sub'}\n- {name: sub, alias: 'off', version: 1.x, repository: 'file://../sub', condition: off.enabled}\n",
		"values.yaml": "a: default\nb: default\nc: default\ngone: default\n'off': {enabled: false}\n", "values": valuesConfigMap,
		"crds/widget.yaml": crd("widgets", "render.example.test"),
		"twice":            "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: twice}\ndata:\n  key: first\n  key: last\n",
	})
	s.Write("sub/Chart.yaml", strings.Replace(chartYAML, "shop", "sub", 1))
	s.Write("sub/templates/sub.yaml", "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: {{ .Chart.Name | quote }}}\ndata: {team: {{ .Values.global.team }}}\n")
	s.Write("one.yaml", "a: one\nb: one\nbig: 1000000\ngone: null\nglobal: {team: sales}\nlist: [x, z]")
	s.Write("two.yaml", "b: two\nc: two")
	flags := []string{"--set-string", "c=1", "--set", "c=set,large=1000000,list[1]=w", "--values", "one.yaml", "--values", "two.yaml"}
	ours := s.Sluice(append([]string{"render", "shop", "--chart", "chart"}, flags...)...)
	helm(s, "dependency", "build", "chart").Exits(0)
	sameObjects(s, ours, func() harness.Result {
		return helm(s, append([]string{"template", "shop", "chart", "--include-crds"}, flags...)...)
	})

	s.Sluice(append([]string{"deploy", "shop", "--chart", "chart"}, flags...)...).Exits(0)
	s.Sluice("deploy", "shop", "--reuse", "--set", "a=new").Exits(0)
	harness.Equal(s, "the values, reused", s.Field("configmap/values", ".data"), `{"a":"new","b":"two","big":"1e+06","c":"1","large":"1000000","list":"[x w]"}`)
	s.Sluice("deploy", "shop", "--reuse").Exits(0).Says("is unchanged")
}

func crd(plural, group string) string {
	return "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: " + plural + "." + group + "}\nspec: {group: " + group +
		", scope: Namespaced, names: {plural: " + plural + ", kind: Widget}, versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}\n"
}

func TestAChartSeesTheClusterAndKeepsItsValuesToItself(t *testing.T) {
	t.Parallel()
	s := harness.Simulated(t)
	group := s.Namespace + ".test"
	writeChart(s, map[string]string{
		"crds/widget.yaml": crd("widgets", group),
		"widget":           `{{ if .Capabilities.APIVersions.Has "` + group + `/v1/Widget" }}{apiVersion: ` + group + `/v1, kind: Widget, metadata: {name: one}}{{ end }}`,
		"secret": `{{ $old := lookup "v1" "Secret" .Release.Namespace "login" }}
{apiVersion: v1, kind: Secret, metadata: {name: login}, data: {made: {{ if $old }}{{ $old.data.made }}{{ else }}{{ randAlphaNum 12 | b64enc }}{{ end }}, given: {{ .Values.password | b64enc }}}}`,
		"facts":               harness.ConfigMap("facts", "{{ .Release.IsInstall }} {{ .Release.IsUpgrade }} {{ .Release.Revision }} {{ .Values.from }} {{ .Capabilities.KubeVersion.Minor }}"),
		"templates/NOTES.txt": "Welcome to {{ .Release.Name }}; the password is {{ .Values.password }}.",
	})
	s.Write("sluice.yaml", "apiVersion: sluice.dev/v1alpha1\nkind: Application\nmetadata: {name: shop}\nspec:\n  source:\n    path: chart\n    values: {password: hunter2-hunter2}\n    valuesFrom: [{secretKeyRef: {name: mine}}]")
	s.Sluice("deploy").Exits(2).Says("there is no secret/mine")
	s.Kubectl("create", "secret", "generic", "mine", "--from-literal=values.yaml={from: first, password: loses}")

	s.Sluice("deploy").Exits(0).Says("Welcome to shop; the password is ***.").Omits("hunter2")
	minor := harness.JSON[struct{ ServerVersion struct{ Minor string } }](s.TryKubectl("version", "-o", "json")).ServerVersion.Minor
	harness.Equal(s, "the facts", s.Field("configmap/facts", ".data.MESSAGE"), "true false 1 first "+minor)
	harness.Equal(s, "the chart's own resource", names(s, "widgets."+group), "widget."+group+"/one")
	s.TryKubectl("get", "applications.sluice.dev,releases.sluice.dev,events", "-o", "yaml").Exits(0).Omits("hunter2")
	made := s.Field("secret/login", ".data.made")

	s.Write("chart/values.yaml", "# only a comment")
	s.Sluice("deploy").Exits(0)
	s.Write("chart/values.yaml", "# another comment")
	s.Sluice("deploy").Exits(0).Says("is unchanged")
	s.Kubectl("patch", "secret/mine", "-p", `{"stringData": {"values.yaml": "from: second"}}`)
	s.Sluice("deploy").Exits(0)
	harness.Equal(s, "the facts", s.Field("configmap/facts", ".data.MESSAGE"), "false true 3 second "+minor)
	harness.Equal(s, "the password that it made", s.Field("secret/login", ".data.made"), made)

	s.Kubectl("delete", "secret/mine")
	s.Sluice("rollback", "shop").Exits(0)

	other := harness.Simulated(t)
	other.Sluice("deploy", "shop", "--chart", s.Dir+"/chart", "--set", "password=x").Exits(0)
	harness.Equal(s, "the owner of a CRD that was there", s.Field("crd/widgets."+group, `.metadata.annotations.sluice\.dev/owner`), s.Namespace+"/shop")
}

func TestABadChartChangesNothingAndSaysWhere(t *testing.T) {
	t.Parallel()
	s := harness.Simulated(t)
	deploy := func(flags ...string) harness.Result {
		return s.Sluice(append([]string{"deploy", "shop", "--chart", "./chart"}, flags...)...).Exits(2).Omits("hunter2")
	}
	deploy().Says("./chart: this chart cannot be read: no such file or folder")
	writeChart(s, map[string]string{
		"values.schema.json":     `{"properties": {"db": {"properties": {"size": {"type": "integer"}, "password": {"pattern": "^[0-9]+$"}}}}}`,
		"templates/_helpers.tpl": "{{ define \"deep\" }}\n\n{{ .Values.no.such }}{{ end }}",
		"app":                    "# one\n{{ if .Values.deep }}{{ include \"deep\" . }}{{ end }}\n{{ if .Values.fail }}{{ fail (print \"not \" .Values.fail) }}{{ end }}\n{{ .Values.text }}",
	})
	s.Write("prod.yaml", "# sizes\ndb:\n  size: large\n  password: hunter2")
	deploy("--values", "prod.yaml").Says("prod.yaml:3: db.size: got string, want integer", "prod.yaml:4: db.password: it must match")
	deploy("--set", "db.size=hunter2").Says("--set: db.size")
	deploy("--set", "deep=true").Says("chart/templates/_helpers.tpl:3: ", "nil pointer")
	deploy("--set", "fail=hunter2").Says("chart/templates/app.yaml:3: not ***")
	deploy("--set", "text=a: hunter2: b").Says("chart/templates/app.yaml: line 4 of a document that it renders")
	deploy("--set", "hunter2").Says("--set number 1 is not of the form KEY=VALUE")
	deploy("--values", "none.yaml").Says("none.yaml: no such file")
	s.Write("broken.yaml", "password: hunter2\n  size: [")
	deploy("--values", "broken.yaml").Says("broken.yaml:2")
	deploy().Says("the source gives no objects")
	nothingChanged(s)
}

func hook(name, events, more string, job harness.Workload, code int) string {
	job.Name, job.Metadata = name, "annotations: {helm.sh/hook: '"+events+"', "+more+"},"
	return job.Job(name+" ran", code, 0)
}

// argo-cd#2480, #21055, #5766; helm#4010
func TestHelmHooksRunByWeightAndStayByPolicy(t *testing.T) {
	t.Parallel()
	s := harness.Real(t)
	const both, gone = "pre-install,pre-upgrade", "helm.sh/hook-delete-policy: hook-succeeded"
	reads := harness.Workload{Container: "envFrom: [{configMapRef: {name: for-hooks}}],"}
	annotated := func(object, annotations string) string {
		return strings.Replace(object, "metadata: {", "metadata: {annotations: {"+annotations+"}, ", 1)
	}
	files := map[string]string{
		"web":    harness.Workload{Name: "web"}.Deployment(),
		"config": annotated(harness.ConfigMap("for-hooks", "in {{ .Release.Revision }}"), "helm.sh/hook: '"+both+"', helm.sh/hook-weight: '-9', "+gone),
		"once":   annotated(harness.Secret("once", "{{ randAlpha 9 }}"), "helm.sh/hook: pre-install"),
		"a":      hook("a-last", both, "helm.sh/hook-weight: '10'", harness.Workload{}, 0),
		"b":      hook("b-first", both, "helm.sh/hook-weight: '2', "+gone, reads, 0),
		"after":  hook("after", "post-upgrade", "", harness.Workload{Spec: "ttlSecondsAfterFinished: 0,"}, 0),
		"bye":    hook("bye", "pre-delete", "", harness.Workload{}, 0) + "---\n" + hook("bye", "post-delete", "", harness.Workload{}, 0),
		"test":   "{apiVersion: v1, kind: Pod, metadata: {name: smoke, annotations: {helm.sh/hook: test}}, spec: {restartPolicy: Never, containers: [{name: t, image: '" + harness.Image + "', args: [job, all well]}]}}",
	}
	writeChart(s, files)
	s.Sluice("deploy", "shop", "--chart", "chart").Exits(0).Says("b-first ran in 1")
	harness.Equal(s, "the hooks of the install", jobsOf(s.Status("shop").Release), "b-first:Succeeded a-last:Succeeded")
	harness.Equal(s, "what stays", names(s, "jobs,configmaps"), "job.batch/a-last configmap/kube-root-ca.crt")
	once, first := s.Field("secret/once", ".data"), s.Field("job/a-last", ".metadata.uid")
	s.Sluice("deploy", "shop", "--chart", "chart").Exits(0).Omits(" ran")
	s.Sluice("restart", "shop").Exits(0).Omits(" ran")

	s.Sluice("redeploy", "shop").Exits(0).Says("b-first ran in 3")
	harness.Equal(s, "the hooks of the upgrade", jobsOf(s.Status("shop").Release), "b-first:Succeeded a-last:Succeeded after:Succeeded")
	differ(s, "the Job that stays", s.Field("job/a-last", ".metadata.uid"), first)
	harness.Equal(s, "what only the install makes", s.Field("secret/once", ".data") == once, true)
	s.Sluice("logs", "shop", "after").Exits(0).Says("after ran")
	for range 2 {
		s.Sluice("run", "shop", "test").Exits(0).Says("all well")
	}

	running := pods(s, "-l", "app=web")
	files["b"] = hook("b-first", both, gone, reads, 3)
	writeChart(s, files)
	s.Sluice("deploy", "shop", "--chart", "chart", "--image", "app=example.test/app:2").Exits(1).Says("b-first", "exit code 3", "b-first ran in 4", "rolled back")
	harness.Equal(s, "the old pods", pods(s, "-l", "app=web"), running)
	harness.Equal(s, "what stays", names(s, "jobs,configmaps"), "job.batch/a-last job.batch/b-first job.batch/smoke configmap/kube-root-ca.crt")

	harness.Equal(s, "runs of the delete hooks", strings.Count(s.Sluice("delete", "shop").Exits(0).Stderr, "bye ran"), 2)
	harness.Equal(s, "what is left", names(s, "jobs,secrets,deployments"), "")
}

func TestAHelmHookMayTryAgainAsItsJobSays(t *testing.T) {
	t.Parallel()
	s := harness.Real(t)
	failing := strings.Replace(hook("migrate", "pre-install", "", harness.Workload{}, 7), "backoffLimit: 0", "backoffLimit: 1", 1)
	writeChart(s, map[string]string{"hook": failing, "config": harness.ConfigMap("config", "x")})
	s.Sluice("deploy", "shop", "--chart", "chart").Exits(1).Says("migrate ran", "exit code 7")
	harness.Equal(s, "its failed pods", s.Field("job/migrate", ".status.failed"), "2")
}
