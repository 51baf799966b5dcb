#!/usr/bin/env bash
# Starts scripts, one at a time (see launcher.ts). $1 is a file of shell code that becomes the script.
# One line of input makes it print a new process id, and a second line lets that process run the code. So no script
# runs before seatrial knows how to kill it. Then it prints the exit code, or "unstarted" if the code failed.
unset PWD OLDPWD SHLVL
while read -r; do
  # Job control gives the script a process group of its own, and leaves its signals as they are.
  set -m
  (
    read -r || exit
    # shellcheck source=/dev/null
    . "$1" || : >"$1.failed"
  ) &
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
