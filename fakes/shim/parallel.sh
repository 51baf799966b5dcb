#!/usr/bin/env bash
# Stands in for GNU parallel in the one call that bats makes of it, which has the files on stdin:
#   --keep-order --jobs N [--halt now,fail=1] -- PROGRAM QUOTED_FLAGS {#} {} TEST_LIST
jobs=1 halt='' status=0 started=0 shown=0 pids=() flags=()
while [[ $1 != -- ]]; do
  case $1 in
  --jobs) jobs=$2 ;;
  --halt) halt=1 ;;
  esac
  shift
done
eval "flags=($3)"

show_oldest() {
  local pid=${pids[++shown]}
  # Ctrl-C interrupts `wait`, but the test file must still run its teardowns, so wait again.
  until wait "$pid"; do
    status=1
    kill -0 "$pid" 2>/dev/null || break
  done
  cat "$BATS_RUN_TMPDIR/file-$shown.stream"
}

# Without job control, background jobs ignore Ctrl-C. `trap - INT` in the subshell below restores it.
trap : INT
while IFS= read -r file; do
  ((started - shown < jobs)) || show_oldest
  [[ $halt && $status != 0 ]] && break
  ((++started))
  (
    trap - INT
    exec "$2" "${flags[@]}" "$started" "$file" "$6"
  ) </dev/null >"$BATS_RUN_TMPDIR/file-$started.stream" 2>&1 &
  pids[started]=$!
done
while ((shown < started)); do show_oldest; done
exit "$status"
