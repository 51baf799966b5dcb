#!/usr/bin/env bash
# The pre-upgrade hook: runs migrations from the stamp up to $TARGET_VERSION. Only the stamp says what runs next.
set -euo pipefail
# shellcheck source=migrations/lib/stamp.sh
. "$(dirname "$0")/lib/stamp.sh"

fail() {
  echo "ERROR: $1" >&2
  exit 1
}

stamped_version() {
  read_stamp --output 'jsonpath={.data.version}'
}

[[ ${TARGET_VERSION-} =~ ^[1-9][0-9]*$ ]] || fail "TARGET_VERSION must be a number, not '${TARGET_VERSION-}'"
version=$(stamped_version)
[[ $version =~ ^[1-9][0-9]*$ ]] || fail "the stamp must be a number, not '$version'"

while [ "$version" -lt "$TARGET_VERSION" ]; do
  migration=$(dirname "$0")/$version
  [ -f "$migration" ] || fail "migration $version is missing"
  echo "Running migration $version"
  "$migration" || fail "migration $version failed"
  stamped=$(stamped_version)
  [ "$stamped" = "$((version + 1))" ] || fail "migration $version left the stamp at $stamped"
  version=$stamped
done
echo "The schema is at version $version"
