package openshift

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/source"
)

func TestGenerate(t *testing.T) {
	for expression, want := range map[string]string{
		"user[A-Z0-9]{3}":      `^user[A-Z0-9]{3}$`,
		`[\w]{255}`:            `^\w{255}$`,
		`[\d]{4}-[\a]{4}x`:     `^\d{4}-[a-zA-Z]{4}x$`,
		`[\A]{40}`:             `^[[:punct:]]{40}$`,
		"0x[A-F0-9]{4}[ab]{2}": `^0x[A-F0-9]{4}[ab]{2}$`,
	} {
		if got, err := generate(expression); err != nil || !regexp.MustCompile(want).MatchString(got) {
			t.Errorf("%s gives %q, %v", expression, got, err)
		}
	}
	for _, expression := range []string{"", "[z-a]{3}", "[a-z]{0}", "[a-z]{256}", "[a-z]{99999999999999999999}"} {
		if got, err := generate(expression); err == nil {
			t.Errorf("%q gives %q", expression, got)
		}
	}
}

func parse(t *testing.T, rest string) bundle.Object {
	t.Helper()
	objects, problems := source.Parse("t.yaml", []byte("apiVersion: v1\nkind: Template\n"+rest))
	if len(problems) > 0 {
		t.Fatal(problems)
	}
	return objects[0]
}

func TestAGeneratedValueIsKeptAndSoIsAGivenOne(t *testing.T) {
	template, kept := parse(t, "parameters: [{name: P, generate: expression, from: '[a-z]{20}'}]"), map[string]string{}
	first, _ := Settle(template, nil, kept)
	second, _ := Settle(template, nil, kept)
	_, _ = Settle(template, map[string]string{"P": "given"}, kept)
	if last, _ := Settle(template, nil, kept); len(first["P"]) != 20 || second["P"] != first["P"] || last["P"] != "given" {
		t.Errorf("got %v, %v and %v", first, second, last)
	}
}

func TestProcessAndConvert(t *testing.T) {
	const pod = "template: {metadata: {labels: {a: b}}, spec: {containers: [{name: c, image: %s}]}}"
	withImage := func(image string) string { return strings.Replace(pod, "%s", image, 1) }
	const trigger = "triggers: [{imageChangeParams: {containerNames: [c], from: {name: 's:1'}}}], "
	for name, test := range map[string]struct{ objects, want string }{
		"text":               {`{apiVersion: x.test/v1, kind: X, metadata: {name: x}, spec: {"${N}": "${N}${N} ${OTHER} $(N) ${LOOP}"}}`, `{"3":"33 ${OTHER} $(N) ${N}"}`},
		"values":             {`{apiVersion: x.test/v1, kind: X, metadata: {name: x}, spec: ["${{N}}", "${{LIST}}", "${{LOOP}}", "a${{N}}"]}`, `[3,[true],"${N}","a${{N}}"]`},
		"fixed namespace":    {`{apiVersion: v1, kind: Secret, metadata: {name: x, namespace: prod}}`, `"metadata":{"name":"x"}`},
		"given namespace":    {`{apiVersion: v1, kind: Secret, metadata: {name: x, namespace: "n${N}"}}`, `"namespace":"n3"`},
		"rolling":            {`{apiVersion: v1, kind: DeploymentConfig, metadata: {name: x}, spec: {strategy: {rollingParams: {maxSurge: 1, timeoutSeconds: 90}}, ` + withImage("i") + `}}`, `"progressDeadlineSeconds":90,"selector":{"matchLabels":{"a":"b"}},"strategy":{"rollingUpdate":{"maxSurge":1}}`},
		"custom":             {`{apiVersion: v1, kind: DeploymentConfig, metadata: {name: x}, spec: {strategy: {type: Custom}, ` + withImage("i") + `}}`, "the strategy Custom needs OpenShift"},
		"placeholder":        {`{apiVersion: v1, kind: DeploymentConfig, metadata: {name: x}, spec: {` + trigger + withImage("mysql") + `}}`, "needs --image s=IMAGE"},
		"real image":         {`{apiVersion: v1, kind: DeploymentConfig, metadata: {name: x}, spec: {` + trigger + withImage("example.test/i") + `}}`, `"image":"example.test/i"`},
		"internal registry":  {`{apiVersion: apps/v1, kind: Deployment, metadata: {name: x}, spec: {` + withImage("'registry.openshift.svc:5000/a/b'") + `}}`, "needs --image c=IMAGE"},
		"imported":           {`{apiVersion: v1, kind: DeploymentConfig, metadata: {name: x}, spec: {` + trigger + withImage("' '") + `}}, {apiVersion: v1, kind: ImageStream, metadata: {name: s}, spec: {tags: [{name: '1', from: {kind: DockerImage, name: 'i:2'}}]}}`, `"image":"i:2"`},
		"autoscaler":         {`{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: x}, spec: {scaleTargetRef: {kind: DeploymentConfig, name: x}}}`, `{"apiVersion":"apps/v1","kind":"Deployment","name":"x"}`},
		"route with its key": {`{apiVersion: v1, kind: Route, metadata: {name: x}, spec: {host: h, to: {name: s}, port: {targetPort: web}, tls: {termination: edge, certificate: c, key: k}}}`, `"tls":[{"hosts":["h"],"secretName":"x-tls"}]`},
		"route to pod port":  {`{apiVersion: v1, kind: Route, metadata: {name: x}, spec: {to: {name: s}, port: {targetPort: 8080}}}, {apiVersion: v1, kind: Service, metadata: {name: s}, spec: {ports: [{port: 8080, targetPort: 9090}, {port: 80, targetPort: 8080}]}}`, `"port":{"number":80}`},
		"route with no port": {`{apiVersion: v1, kind: Route, metadata: {name: x}, spec: {to: {name: s}}}`, "an Ingress must name a port"},
		"binding":            {`{apiVersion: v1, kind: RoleBinding, metadata: {name: x}, groupNames: null, roleRef: {name: edit}, subjects: [{kind: ServiceAccount, name: a}]}`, `"roleRef":{"apiGroup":"rbac.authorization.k8s.io","kind":"ClusterRole","name":"edit"}`},
		"unknown field":      {`{apiVersion: v1, kind: Service, metadata: {name: x}, spec: {portalIP: a}}`, "no such field: spec.portalIP"},
		"no name":            {`{apiVersion: v1, kind: Service}`, "t.yaml:3: metadata.name is missing"},
	} {
		objects, problems := Process(parse(t, "objects: ["+test.objects+"]"), Values{"N": "3", "LIST": "[true]", "LOOP": "${N}"})
		c := Convert(objects, func(kind schema.GroupKind) bool { return !strings.HasSuffix(kind.Group, "openshift.io") }, nil)
		text, _ := json.Marshal(c.Objects)
		if got := string(text) + append(problems, c.Problems...).Error() + strings.Join(c.Warnings, "\n"); !strings.Contains(got, test.want) {
			t.Errorf("%s: want %s in\n%s", name, test.want, got)
		}
	}
}

func TestOnOpenShiftNothingIsConverted(t *testing.T) {
	objects, _ := Process(parse(t, "objects: [{apiVersion: v1, kind: BuildConfig, metadata: {name: x}}, {apiVersion: v1, kind: DeploymentConfig, metadata: {name: x}, spec: {template: {spec: {containers: [{image: ' '}]}}}}]"), nil)
	c := Convert(objects, func(schema.GroupKind) bool { return true }, nil)
	if len(c.Objects) != 2 || c.Objects[1].GetAPIVersion() != "apps.openshift.io/v1" || len(c.Problems)+len(c.Warnings) > 0 {
		t.Errorf("got %+v", c)
	}
}
