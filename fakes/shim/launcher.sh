#!/usr/bin/env bash
# Starts a script for each line of input (see launcher.ts). $1 is a file of shell code that becomes the script.
# For each script it prints the process id, and later the exit code, or "unstarted" if that code failed.
unset PWD OLDPWD SHLVL
while read -r; do
  # Job control gives the script a process group of its own, and leaves its signals as they are.
  set -m
  # shellcheck source=/dev/null
  (. "$1" || : >"$1.failed") &
  # With job control, `wait` would also return when the script is only stopped.
  set +m
  echo $!
  wait $!
  status=$?
  [[ ! -e $1.failed ]] || status=unstarted
  echo "$status"
done
# A script may have left a quiet child in another process group.
exec pkill -KILL -s $$
