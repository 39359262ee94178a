#!/usr/bin/env bash
# Releases the example application to a sandbox: hack/demo.sh SANDBOX-FOLDER [NAMESPACE]
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
sandbox=$(cd "$1" && pwd)
namespace=${2:-default}
binary=${SLUICE_TEST_BINARY:-$root/bin/sluice}
export KUBECONFIG=$sandbox/kubeconfig

chapter() { printf '\n== %s\n' "$1"; }

sluice() {
	printf '\n$ sluice %s\n' "$*"
	"$binary" --namespace "$namespace" "$@"
}

# Not sed -i, which differs between systems.
edit() {
	sed "$2" "$1" >"$1.new" && mv "$1.new" "$1"
}

work=$sandbox/shop-$namespace
rm -rf "$work" && cp -R "$root/examples/shop" "$work" && cd "$work"
# The demo may have run here before.
"$binary" --namespace "$namespace" delete shop --yes >/dev/null 2>&1 || true

chapter "Install the CRDs. Nothing of Sluice runs in the cluster."
sluice install --crds-only

chapter "Release a database, a migration Job and two services, each once what it needs is ready."
sluice deploy

chapter "Change a ConfigMap, with a migration hook first, and an approval between the two services."
edit k8s/config.yaml 's/welcome/welcome back/'
tee -a sluice.yaml <<'YAML'
  hooks:
    pre:
      - name: add-column
        run: {from: deployment/api, args: [job, "added a column for the greeting"]}
  steps:
    - {name: backend, apply: {objects: [deployment/api]}}
    - {name: qa, gate: {}}
YAML
sluice diff
sluice deploy --wait=gate

chapter "No process is running now, and the release could wait for days. Approve it."
sluice approve shop qa --reason=tested
cp "$root/examples/shop/sluice.yaml" .

chapter "Release something broken. Sluice names the cause, and restores what ran, configuration included."
edit k8s/config.yaml 's/welcome back/orders.total/'
if [ "$(cat "$sandbox/kind")" = real ]; then
	edit k8s/api.yaml 's/^\( *\)image: .*/&\'$'\n''\1args: [job, "fatal: unknown column", "1"]/'
else
	# A simulated pod cannot crash, but the scheduler is real.
	edit k8s/api.yaml 's/^\( *\)containers:/\1nodeSelector: {disk: quantum}\'$'\n''&/'
	edit sluice.yaml 's/^  patience: .*/&\'$'\n''  timeout: 10s/'
fi
if sluice deploy; then
	echo "The broken release should have failed." >&2
	exit 1
fi
cp "$root/examples/shop/k8s/api.yaml" k8s/ && cp "$root/examples/shop/sluice.yaml" .
edit k8s/config.yaml 's/orders.total/welcome back/'

chapter "A canary, from the same Deployments: half of the pods, then all."
tee -a sluice.yaml <<'YAML'
  steps:
    - {name: canary, traffic: {weight: 50}}
YAML
sluice deploy
if [ "$(cat "$sandbox/kind")" = real ]; then
	echo "200 requests a second go to service/web, and are counted by their answer."
	AWAIT_ANSWER=1m REPORT_EVERY=1s "$root/bin/sandbox" run --dir "$sandbox" -- testapp load "http://web.$namespace/" 300 &
	load=$!
	trap 'kill "$load" 2>/dev/null || true' EXIT
fi
edit k8s/config.yaml 's/welcome back/hello/'
sluice deploy --until canary
sleep 3 # to show the counts
sluice promote shop --full
if [ -n "${load:-}" ]; then
	kill "$load" && wait "$load"
fi
sluice history shop
sluice status shop

chapter "The sandbox is still up. To go on:"
cat <<TEXT

  export KUBECONFIG='$KUBECONFIG' PATH='$root/bin':"\$PATH"
  cd '$work'
  sluice rollback shop     # or edit k8s/, then: sluice diff, sluice deploy
  sluice ui                # opens the dashboard

\`make down\` stops it, and removes that folder.
TEXT
