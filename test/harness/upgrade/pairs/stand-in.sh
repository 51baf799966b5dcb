#!/usr/bin/env bash
# Stands in for helm-controller 1.6: each function calls the real helm with the flags that its source implies.
# It decides nothing. A pair's `steps` say what Flux does, and in which order.
# Source it in a pair's folder, with NS set. It never waits for readiness, since no pod runs here.

# deploy VERB HELMRELEASE CHART [FLAG...]; RELEASE is spec.releaseName, and COMMON is commonMetadata's annotations.
deploy() {
  local verb=$1 name=$2 chart=$3
  shift 3
  export ORIGIN=$name
  touch "failed/$name"
  if [ -d "$chart/crds" ]; then
    cat "$chart"/crds/* | ./plugins/origin/render |
      kubectl apply --server-side --force-conflicts --field-manager=helm -f - || return
  fi
  helm "$verb" "${RELEASE:-$name}" "$chart" -n "$NS" --skip-crds --take-ownership --post-renderer origin "$@" &&
    rm "failed/$name"
}

install() { deploy install "$1" "${2:-new/$1}" --server-side=true --force-conflicts "${@:3}"; }

# An upgrade applies as the last revision did, and forces conflicts only if that is server-side.
upgrade() {
  local flags=(--server-side=true --force-conflicts)
  if [ -e "client-side-$1" ]; then flags=(--server-side=false); fi
  deploy upgrade "$1" "${2:-new/$1}" --reset-values --history-max 5 "${flags[@]}" "${@:3}"
}

install3() {
  touch "client-side-$1"
  ORIGIN=$1 "$SEATRIAL_HELM3" install "$1" "$2" -n "$NS" --post-renderer ./plugins/origin/render
}

rollback() { helm rollback "$1" 1 -n "$NS" --server-side=true --force-conflicts "${@:2}"; }

uninstall() { helm uninstall "$1" -n "$NS" --wait "${@:2}"; }

gone() { kubectl wait -n "$NS" --for=delete --timeout=170s "$@"; }

# Flux passes every manifest through kustomize, to label each object with its HelmRelease.
export HELM_PLUGINS=$PWD/plugins
mkdir -p failed plugins/origin
cat >plugins/origin/plugin.yaml <<'END'
apiVersion: v1
type: postrenderer/v1
name: origin
version: 1.0.0
runtime: subprocess
runtimeConfig: { platformCommand: [{ command: '${HELM_PLUGIN_DIR}/render' }] }
END
cat >plugins/origin/render <<'END'
#!/bin/sh
cd "$(dirname "$0")" && cat >all.yaml
echo "resources: [all.yaml]
commonAnnotations: $COMMON
labels: [{pairs: {helm.toolkit.fluxcd.io/name: $ORIGIN, helm.toolkit.fluxcd.io/namespace: $NS}}]" >kustomization.yaml
exec kubectl kustomize . 2>>errors
END
chmod +x plugins/origin/render
# Helm hides what a plugin says.
touch plugins/origin/errors
trap 'cat plugins/origin/errors >&2' EXIT
