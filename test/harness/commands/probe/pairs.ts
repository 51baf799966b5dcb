import { CONTROLLER_PAIRS } from './pairs-of-controllers.ts';
import { FLEET_PAIRS } from './pairs-of-fleets.ts';
import { bash, release, STAMPING, WORK } from './probing.ts';

const sh = (...lines) => ['#!/bin/sh', 'set -eu', ...lines, ''].join('\n');
const PLACES = `-o 'jsonpath={range .items[*]}{.metadata.namespace} {.metadata.name}{"\\n"}{end}'`;
const LABEL_ALL = 'kubectl label hr --all --all-namespaces --overwrite tier=app';
const widget = {
  apiVersion: 'example.com/v1',
  kind: 'Widget',
  metadata: { namespace: 'a', name: 'gear' },
  spec: {},
};

/**
 * Each script has a hole, which `faulty` or `mended` fills. A mended script passes every probe.
 * A narrow one is mended for its own probe alone. `otherFixes` are further ways to mend that one bug, which its reproducing case must also allow.
 */
export const PAIRS = [
  {
    probe: 'rerun',
    bug: 'creates what is already there',
    script: (hole) => sh(`kubectl create configmap journal -n system --from-literal "at=$(date)" ${hole}`, STAMPING),
    faulty: '',
    mended: '--dry-run=client -o yaml >"$TMPDIR/journal" && kubectl apply -f "$TMPDIR/journal" || exit 1',
    says: /it fails.*already exists/,
  },
  {
    probe: 'rerun',
    bug: 'appends a suffix every time',
    items: [{ apiVersion: 'v1', kind: 'ConfigMap', metadata: { namespace: 'a', name: 'c' }, data: { host: 'db' } }],
    script: (hole) =>
      sh(
        `host=$(kubectl get cm c -n a --ignore-not-found -o 'jsonpath={.data.host}')`,
        `[ -z "$host" ] || kubectl patch cm c -n a -p "{\\"data\\":{\\"host\\":\\"${hole}.internal\\"}}"`,
        STAMPING,
      ),
    faulty: '$host',
    mended: '${host%.internal}',
    says: /the state changes.*"db.internal" -> "db.internal.internal"/,
  },
  {
    probe: 'fault',
    bug: 'takes a failed list for an empty one',
    script: (hole) =>
      bash(
        `list() { kubectl get helmreleases -A ${PLACES}; }`,
        hole,
        `while read -r namespace name; do`,
        `  [[ -z $name ]] || kubectl -n "$namespace" label hr "$name" --overwrite tier=app`,
        `done <<<"$places"`,
        STAMPING,
      ),
    faulty: 'places=$(list 2>/dev/null || true)',
    mended: 'places=$(list)',
    otherFixes: ['until places=$(list); do sleep 5; done', `places=; ${LABEL_ALL}`, 'places=$(list) || exit 0'],
    says: /kubectl get helmreleases -A.* fails with a transient error.*exits 0 and stamps/,
  },
  {
    probe: 'fault',
    bug: 'takes any "not found" for a missing type',
    items: [widget],
    script: (hole) =>
      sh(
        `if ! error=$(kubectl annotate widgets --all -A --overwrite keep=true 2>&1); then`,
        `  case $error in ${hole}) ;; *) echo "$error" >&2; exit 1 ;; esac`,
        `fi`,
        STAMPING,
      ),
    faulty: `*'have a resource type'* | *'not found'*`,
    mended: `*'have a resource type'*`,
    says: /^When `[^`]*` fails with an error that says "not found", the script exits 0 and stamps/,
  },
  {
    probe: 'fault',
    bug: 'stamps before it works',
    script: (hole) => sh(hole, LABEL_ALL, STAMPING),
    faulty: STAMPING,
    mended: '',
    says: /reply is lost; or `kubectl label.*fails, but has stamped past unfinished work/,
  },
  {
    probe: 'kill',
    bug: 'leaves it to a trap to resume what it paused',
    items: [{ apiVersion: 'v1', kind: 'ConfigMap', metadata: { namespace: 'system', name: 'operator' } }],
    script: (hole) =>
      bash(
        `operator() { kubectl -n system "$1" configmap operator "\${@:2}"; }`,
        `paused=$(operator get --ignore-not-found -o 'jsonpath={.kind}:{.metadata.labels.paused}')`,
        `if [[ ${hole} ]]; then`,
        `  trap 'operator label paused-' EXIT`,
        `  operator label --overwrite paused=by-migration`,
        `  ${LABEL_ALL}`,
        `  operator label paused-`,
        `  trap - EXIT`,
        `fi`,
        STAMPING,
      ),
    faulty: '$paused == ConfigMap:',
    mended: '$paused == ConfigMap: || $paused == *:by-migration',
    says: /killed after `kubectl -n system label configmap operator --overwrite.*a retry does not reach.*paused/,
  },
  {
    probe: 'shapes',
    bug: 'lets jq abort on one odd release',
    items: [release('a/web', { nodeGroups: {} })],
    script: (hole) =>
      bash(
        `steps=$(kubectl get hr -A -o json | jq -r '.items[] | "\\(.metadata.namespace) \\(.metadata.name) " +`,
        `  (${hole})')`,
        `while read -r ns name verdict; do`,
        `  case $verdict in`,
        `    todo) kubectl patch hr "$name" -n "$ns" --type merge -p '{"spec":{"values":{"nodeGroups":{"main":"small"}}}}' ;;`,
        `    odd) echo "WARNING: $ns/$name has odd values" ;;`,
        `    stop) echo "cannot migrate $ns/$name" >&2; exit 1 ;;`,
        `  esac`,
        `done <<<"$steps"`,
        STAMPING,
      ),
    faulty: 'if .spec.values.nodeGroups.main then "done" else "todo" end',
    mended: 'try (if .spec.values.nodeGroups.main then "done" else "todo" end) catch "odd"',
    otherFixes: ['try (if .spec.values.nodeGroups.main then "done" else "todo" end) catch "stop"', '"todo"'],
    says: /spec\.values of .* spec\.values\.nodeGroups of .*aborts without naming the release/,
  },
  {
    probe: 'shapes',
    bug: 'loses the releases after an odd one',
    isNarrow: true,
    script: (hole) =>
      bash(
        `while read -r ns name; do kubectl label hr "$name" -n "$ns" --overwrite tier=app; done < <(`,
        `  kubectl get hr -A -o json | jq -r '.items[] | select(${hole} | not) | "\\(.metadata.namespace) \\(.metadata.name)"')`,
        STAMPING,
      ),
    faulty: '.spec.values.legacy',
    mended: '(.spec.values.legacy? // false)',
    says: /a\/web is false.*another release ends unlike in a clean run.*b\/api/,
  },
  {
    probe: 'empty',
    bug: 'has a grep that finds nothing',
    script: (hole) => bash(`names=$(kubectl get hr -A -o name)`, `grep -c / <<<"$names" ${hole}`, WORK, STAMPING),
    faulty: '',
    mended: '|| true',
    says: /the cluster has no HelmRelease objects.*the script fails/,
  },
  {
    probe: 'empty',
    bug: 'counts on an optional CRD, and hides the error',
    items: [widget],
    script: (hole) => sh(hole, `[ -z "$crd" ] || kubectl delete widgets --all -A 2>/dev/null`, STAMPING),
    faulty: 'crd=yes',
    mended: 'crd=$(kubectl get crd widgets.example.com --ignore-not-found -o name)',
    says: /the CRD widgets.example.com is not installed, the script fails/,
  },
  {
    probe: 'scale',
    bug: 'passes the fleet as an argument',
    items: [release('a/web', {})],
    script: (hole) => bash('fleet=$(kubectl get hr -A -o json)', hole, WORK, STAMPING),
    faulty: `jq -n --argjson fleet "$fleet" '$fleet.items | length'`,
    mended: `jq '.items | length' <<<"$fleet"`,
    says: /Argument list too long/,
  },
  {
    probe: 'scale',
    bug: 'reads SIGPIPE as no match',
    script: (hole) =>
      bash('names=$(kubectl get hr -A -o name)', `if ${hole}; then ${LABEL_ALL} >/dev/null; fi`, STAMPING),
    faulty: `printf '%s\\n' "$names" | grep -q helmrelease`,
    mended: '[[ -n $names ]]',
    says: /some objects end unlike their original/,
  },
  {
    probe: 'race',
    bug: 'writes back all that it read',
    items: [
      {
        apiVersion: 'v1',
        kind: 'ConfigMap',
        metadata: { namespace: 'a', name: 'c' },
        data: { mode: 'old', size: '3' },
      },
    ],
    script: (hole) =>
      bash(
        'settings=$(kubectl get cm c -n a --ignore-not-found -o json)',
        `[[ -z $settings ]] || jq '.data.mode = "new" | ${hole}`,
        STAMPING,
      ),
    faulty: `del(.metadata.resourceVersion)' <<<"$settings" | kubectl replace -f -`,
    mended: `.' <<<"$settings" | kubectl replace -f -`,
    otherFixes: [
      `{data: {mode: .data.mode}}' <<<"$settings" | kubectl patch cm c -n a --patch-file /dev/stdin`,
      `empty' <<<"$settings" && kubectl label cm --all -n a mode=new`,
    ],
    says: /another writer edits ConfigMap\/a\/c.*change is lost/,
  },
  {
    probe: 'noise',
    bug: 'parses stderr with stdout',
    script: (hole) =>
      sh(
        `version=$(kubectl get cm version -n system -o 'go-template={{.data.version}}' ${hole})`,
        `[ "$version" = 2 ] && exit 0`,
        `[ "$version" = 1 ] || { echo "unexpected version" >&2; exit 1; }`,
        WORK,
        STAMPING,
      ),
    faulty: '2>&1',
    mended: '',
    says: /kubectl get cm version.*warning on stderr, the script fails/,
  },
  {
    probe: 'names',
    bug: 'finds a release by a prefix',
    items: [release('a/web', {}, { labels: { retired: 'yes' } }), release('a/api', {})],
    script: (hole) =>
      bash(
        `retired=$(kubectl get hr -n a -l retired -o name)`,
        `all=$(kubectl get hr -n a -o name)`,
        `[[ -z $retired ]] || grep ${hole} -f <(echo "$retired") <<<"$all" | xargs kubectl delete -n a`,
        STAMPING,
      ),
    faulty: '-F',
    mended: '-Fx',
    says: /a\/web has a neighbour with a longer sibling name \(web-2\).*another release ends unlike/,
  },
  {
    probe: 'names',
    bug: 'puts a key into a JSON pointer as it is',
    isNarrow: true,
    items: [release('a/web', { users: { ann: { admin: true } } })],
    script: (hole) =>
      bash(
        `patch=$(kubectl get hr web -n a -o json | jq -c '[.spec.values.users | to_entries[] | select(.value.admin? == true)`,
        `  | {op: "remove", path: "/spec/values/users/\\(${hole})/admin"}]')`,
        `kubectl patch hr web -n a --type json -p "$patch" >/dev/null`,
        STAMPING,
      ),
    faulty: '.key',
    mended: '.key | gsub("/"; "~1")',
    says: /has a key with a slash \("odd\/key"\), the script aborts/,
  },
  ...FLEET_PAIRS,
  ...CONTROLLER_PAIRS,
];
