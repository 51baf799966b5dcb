#!/bin/sh
# Runs at boot. Brings the app's containers in line with $STATE/desired, and restarts them when $STATE/config is new.
set -eu

# Installations from before that file existed have none, which means unknown and not stopped.
desired=unknown
if [ -f "$STATE/desired" ]; then desired=$(cat "$STATE/desired"); fi

listed=$(docker compose ps --all --format '{{.State}}')
case $listed in
  '') containers=gone ;;
  *running*) containers=up ;;
  *) containers=down ;;
esac

if [ "$desired" = stopped ]; then
  if [ "$containers" = up ]; then docker compose stop; fi
  exit 0
fi

if [ "$containers" = up ] && [ "$(cat "$STATE/config")" != "$(cat "$STATE/applied")" ]; then
  # Without this marker, a power cut after the stop would look like an app that someone removed.
  touch "$STATE/restarting"
  docker compose down
  containers=gone
fi

if [ -f "$STATE/restarting" ]; then desired=running; fi
case $desired/$containers in
  running/gone | */down)
    docker compose up --detach
    cp "$STATE/config" "$STATE/applied"
    ;;
esac
rm -f "$STATE/restarting"
