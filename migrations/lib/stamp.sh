# shellcheck shell=bash
# The stamp is the ConfigMap whose data.version says which migration runs next.

STAMP_NAMESPACE=platform
STAMP_NAME=schema-version
ANNOTATIONS_LIMIT=262144

read_stamp() {
  kubectl get configmap "$STAMP_NAME" --namespace "$STAMP_NAMESPACE" "$@"
}

# write_stamp MANAGER, with part of the ConfigMap as JSON on stdin.
# A server-side apply leaves the other managers' fields alone, and keeps no last-applied copy to count against the limit.
write_stamp() {
  jq --arg namespace "$STAMP_NAMESPACE" --arg name "$STAMP_NAME" \
    '. * {apiVersion: "v1", kind: "ConfigMap", metadata: {namespace: $namespace, name: $name}}' |
    kubectl apply --server-side --force-conflicts --field-manager "$1" --filename -
}

# stamp VERSION: the last thing that a migration does.
stamp() {
  jq --null-input --arg version "$1" '{data: {version: $version}}' | write_stamp migrations
}

# needs_attention ANNOTATION ENTRIES: logs every line of ENTRIES, and records as many as the server has room for.
needs_attention() {
  local annotation=$1 entries=$2 room
  jq --raw-input --raw-output 'select(. != "") | "WARNING: \(.)"' <<<"$entries" >&2
  room=$(read_stamp --ignore-not-found --output json | jq --slurp --arg key "$annotation" --argjson limit "$ANNOTATIONS_LIMIT" '
    $limit - (.[0].metadata.annotations + {($key): ""} | to_entries | map(.key + .value | utf8bytelength) | add)')
  jq --raw-input --slurp --arg key "$annotation" --argjson room "$room" '
    (split("\n") | map(select(. != ""))) as $entries
    | if $entries == [] then {}
      elif utf8bytelength <= $room then {metadata: {annotations: {($key): .}}}
      else
        [foreach $entries[] as $entry (64; . + ($entry | utf8bytelength) + 1; select(. <= $room) | "\($entry)\n")] as $kept
        | {metadata: {annotations: {($key): "\($kept | add // "")and \(($entries | length) - ($kept | length)) more: see the log\n"}}}
      end' <<<"$entries" | write_stamp "$annotation"
}
