# A bats library that gives a test its own fake cluster: `bats_load_library seatrial`, then `seatrial_start`.
# A server (harness/commands/run/bats/test-cluster.ts) holds an attempt open while the test makes its calls. Descriptor 217 is
# its stdin, so it also ends if the test is killed. Descriptor 218 brings back where the fakes are, and the verdict.
_seatrial_shim=${BASH_SOURCE[0]%/*}/..

seatrial_start() {
  if [[ -z ${BATS_TEST_TMPDIR-} ]] || ((BASH_SUBSHELL > 0)); then
    echo 'seatrial_start belongs in setup or in a test, and not under run, in a pipe or in a subshell' >&2
    return 1
  fi
  seatrial_stop || return 1
  _seatrial_stop_after_teardown

  local folder kubectl
  folder=$(mktemp -d "$BATS_TEST_TMPDIR/seatrial.XXXXXX") && mkdir "$folder/bin" && mkfifo "$folder/in" "$folder/out" ||
    return 1
  # Shims that lead nowhere stay on PATH, so that no call reaches a real kubectl once the fakes are gone.
  ln -s "$_seatrial_shim/shim.sh" "$folder/bin/kubectl" && ln -s kubectl "$folder/bin/helm" || return 1
  export PATH=$folder/bin:$PATH KUBECONFIG=$folder/none SEATRIAL_LOG=$folder/calls.log
  unset KUBERNETES_SERVICE_HOST KUBERNETES_SERVICE_PORT HELM_NAMESPACE HELM_KUBECONTEXT HELM_DRIVER

  # Started from a subshell, the server is no job that a test's `wait` would wait for.
  (PATH=${BATS_SAVED_PATH:-$PATH} "${SEATRIAL_NODE:-node}" "$_seatrial_shim/../../dist/cli.cjs" bats-lib \
    --serve "$SEATRIAL_LOG" "$@" <"$folder/in" >"$folder/out" 3>&- 4>&- &)
  exec 217>"$folder/in" 218<"$folder/out"
  _seatrial_is_running=1
  if ! { IFS= read -r kubectl && IFS= read -r KUBECONFIG; } <&218; then
    seatrial_stop
    return 1
  fi
  PATH=${kubectl%/*}:$PATH
  # shellcheck source=/dev/null
  . "$SEATRIAL_LOG.env"
}

# Fails unless the server says that every call was modelled and every fault struck.
seatrial_stop() {
  [[ -n ${_seatrial_is_running-} ]] || return 0
  _seatrial_is_running=
  local line verdict=''
  (echo >&217) 2>/dev/null || :
  while IFS= read -r line; do verdict=$line; done <&218
  exec 217>&- 218<&-
  hash -r
  [[ $verdict == sound ]] || _seatrial_has_failed=1
  [[ $verdict == sound ]]
}

_seatrial_stop_after_teardown() {
  ! declare -F _seatrial_own_teardown >/dev/null || return 0
  eval "_seatrial_own_$(declare -f teardown)"
  eval "_seatrial_own_$(declare -f skip)"
  # shellcheck disable=SC2317,SC2329 # bats calls these
  teardown() {
    # In a teardown, skip exits at once.
    skip() {
      _seatrial_verdict || return 1
      _seatrial_own_skip "$@"
    }
    local status=0
    _seatrial_own_teardown || status=$?
    _seatrial_verdict && return "$status"
  }
}

_seatrial_verdict() {
  seatrial_stop && [[ -z ${_seatrial_has_failed-} ]]
}
